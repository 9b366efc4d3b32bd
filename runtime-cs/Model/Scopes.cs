namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Threading;

    /// <summary>The deferred and unlocked scopes of each thread.</summary>
    internal static class Scopes
    {
        /// <summary>How many scopes are open on all threads. While it is 0, no write looks at its thread's.</summary>
        public static int OpenCount;

        /// <summary>The node whose scope is innermost, or `Everything`, or null.</summary>
        [ThreadStatic] public static object Unlocked;

        /// <summary>What waits for the outermost deferred scope to end; null outside one.</summary>
        [ThreadStatic] public static Outbox Waiting;

        /// <summary>Stands for a node in the scope of a hook.</summary>
        public static object Everything => typeof(Scopes);

        public static bool IsDeferring => OpenCount != 0 && Waiting != null;

        public static bool Opens(ModelNode owner, FieldDescription guard) => Unlocked is ModelNode node
            ? guard.ConstOwner is null ? node == owner : node._type.IsA(guard.ConstOwner)
            : Unlocked != null;

        public static IDisposable Unlock(object node)
        {
            object outer = Unlocked;
            Unlocked = node;
            return new Scope(() => Unlocked = outer);
        }

        public static IDisposable Defer()
        {
            if (Waiting != null) return new Scope(() => { });
            Outbox waiting = Waiting = new Outbox();
            return new Scope(() =>
            {
                Waiting = null;
                waiting.Send(isLate: true);
            });
        }

        private sealed class Scope : IDisposable
        {
            private Action _end;

            public Scope(Action end)
            {
                _end = end;
                Interlocked.Increment(ref OpenCount);
            }

            public void Dispose()
            {
                Action end = _end;
                if (end is null) return;
                _end = null;
                Interlocked.Decrement(ref OpenCount);
                end();
            }
        }
    }
}
