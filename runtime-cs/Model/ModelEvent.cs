namespace Polyglot.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using Internal;

    /// <summary>What a listener is told.</summary>
    public readonly struct ModelEvent
    {
        /// <summary>A child came. It bubbles, and can be bound on one collection.</summary>
        public const string Added = "Added";

        /// <summary>A child left. It bubbles, and can be bound on one collection.</summary>
        public const string Removed = "Removed";

        /// <summary>The node got a parent.</summary>
        public const string AddedToParent = "AddedToParent";

        /// <summary>The node lost its parent.</summary>
        public const string RemovedFromParent = "RemovedFromParent";

        /// <summary>The node came into a tree that has a root.</summary>
        public const string AddedToRoot = "AddedToRoot";

        /// <summary>The node left a tree that has a root.</summary>
        public const string RemovedFromRoot = "RemovedFromRoot";

        /// <summary>The node stayed in its collection under another key.</summary>
        public const string NameChanged = "NameChanged";

        /// <summary>At a flush: something in or below the node came to differ.</summary>
        public const string Changed = "Changed";

        /// <summary>
        /// An `Occurrence`. An event that goes to a sole listener has none, and holds a field's values as bits: then
        /// this is their type, or null without `event-storage`.
        /// </summary>
        private readonly object _source;
        private readonly ulong _previous, _value;
        private readonly int _field;

        internal ModelEvent(ModelNode current, Occurrence occurrence) : this(current, occurrence, 0, 0, 0)
        {
        }

        [MethodImpl(Raw.Inline)]
        internal ModelEvent(ModelNode current, object source, int field, ulong previous, ulong value)
        {
            Current = current;
            _source = source;
            _field = field;
            _previous = previous;
            _value = value;
        }

        /// <summary>The node whose listener is running.</summary>
        public ModelNode Current { get; }

        /// <summary>The node that it happened to.</summary>
        public ModelNode Target => _source is Occurrence occurrence ? occurrence.Target : Current;

        /// <summary>One of the constants here, or a field's `…Changed` constant.</summary>
        public string Name => _source is Occurrence occurrence ? occurrence.Name : Field.EventName;

        /// <summary>The field that changed, or null for a built-in event.</summary>
        public FieldDescription Field =>
            _source is Occurrence occurrence ? occurrence.Field : Current._type.AllFields[_field];

        /// <summary>Opens a scope on this thread in which only `immediate` listeners run at once.</summary>
        /// <remarks>The others run when the outermost scope is disposed.</remarks>
        public static IDisposable Deferred() => Scopes.Defer();

        /// <summary>What the field held before. It needs `event-storage`.</summary>
        /// <typeparam name="T">What `Get` gives for the field, or `object`.</typeparam>
        [MethodImpl(Raw.Inline)]
        public T Previous<T>() => _source == (object)typeof(T) ? Bits<T>.Value(_previous) : Stored<T>(this, true);

        /// <summary>What the write made the field hold. It needs `event-storage`.</summary>
        /// <typeparam name="T">What `Get` gives for the field, or `object`.</typeparam>
        [MethodImpl(Raw.Inline)]
        public T Value<T>() => _source == (object)typeof(T) ? Bits<T>.Value(_value) : Stored<T>(this, false);

        /// <summary>Ends the event after the listeners of the current node.</summary>
        public void Stop()
        {
            if (_source is Occurrence occurrence) occurrence.IsStopped = true;
        }

        /// <summary>Ends the event at once.</summary>
        public void StopNow()
        {
            if (_source is Occurrence occurrence) occurrence.IsStopped = occurrence.IsStoppedNow = true;
        }

        private static T Stored<T>(ModelEvent sent, bool previous)
        {
            FieldDescription field = sent.Field;
            if (field is null || !field.HasStorage)
                throw new InvalidOperationException($"{sent.Name} has no values; they need 'event-storage'.");
            if (sent._source is Occurrence<T> typed && !field.Shape.IsMutable)
                return previous ? typed.Previous : typed.Value;
            return (T)(sent._source is Occurrence occurrence
                ? Values.Copy(field.Shape, occurrence.Stored(previous))
                : field.Shape.Boxing.Box(previous ? sent._previous : sent._value));
        }
    }
}

namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>Reads bits as a `T` that the compiler does not know to be unmanaged.</summary>
    internal static class Bits<T>
    {
        /// <summary>Set before any event holds a `T` as bits.</summary>
        public static Func<ulong, T> Decode;

        [MethodImpl(Raw.Inline)]
#if NET
        public static T Value(ulong bits) =>
            typeof(T) == typeof(int) ? (T)(object)(int)bits : Unsafe.As<ulong, T>(ref bits);
#else
        public static T Value(ulong bits) => Decode(bits);
#endif
    }
}
