namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using Internal;

    /// <summary>Follows a package that `polyglot serve` rebuilds. `Schema.Connect` makes one.</summary>
    /// <remarks>
    /// Updates arrive in the background, and nothing that the program can see changes until it calls `Poll`. Without
    /// the symbol POLYGLOT_LIVE it only holds the package, and has no network code. Use it on one thread.
    /// </remarks>
    public sealed partial class LiveClient<TPackage> : IDisposable where TPackage : PackageBase
    {
#if POLYGLOT_LIVE
        private readonly LiveLink _link;
        private readonly List<Func<string>> _followers = new List<Func<string>>();
        private string _refusals = "";
#endif

        /// <summary>For generated code only.</summary>
        public LiveClient(
            TPackage package, LiveOptions options, Func<StoredPackage, IEnumerable<StoredPackage>, TPackage> open)
        {
            Package = package ?? throw new ArgumentNullException(nameof(package));
#if POLYGLOT_LIVE
            _link = new LiveLink(package, options ?? new LiveOptions(), open);
#endif
        }

        /// <summary>The newest package, as of the last `Poll`. Older ones stay valid while they are referenced.</summary>
        public TPackage Package { get; private set; }

        /// <summary>Whether the server answers, as of the last `Poll`.</summary>
        public bool Connected { get; private set; }

        /// <summary>Why the data may be out of date: a build error, a lost server or a schema that does not fit.</summary>
        public string Message { get; private set; } = "";

        /// <summary>Takes the newest data, and is true if there was any. It never waits for the network.</summary>
        public bool Poll()
        {
#if POLYGLOT_LIVE
            LiveLink.News news = _link.Latest;
            bool changed = news.Package != Package;
            Package = (TPackage)news.Package;
            Connected = news.Connected;
            if (changed)
            {
                _refusals = "";
                foreach (Func<string> catchUp in _followers.ToArray()) _refusals = catchUp() ?? _refusals;
            }
            Message = news.Message.Length > 0 ? news.Message : _refusals;
            return changed;
#else
            return false;
#endif
        }

        /// <summary>Moves a view to the object of the same path in the newest package. True if it moved.</summary>
        /// <remarks>A view whose object is gone, or that lies within another object, stays as it is.</remarks>
        public bool LiveUpdate<T>(ref T view) where T : struct, IView<T>
        {
#if POLYGLOT_LIVE
            if (IsOld(view.Untyped) && view.Untyped.Path is string path && Package.TryFind(path, out T newest))
            {
                view = newest;
                return true;
            }
#endif
            return false;
        }

        /// <summary>Whether a view is null, or its object is gone from the newest package.</summary>
        public bool LiveUpdateIsNull<T>(T view) where T : struct, IView<T>
        {
#if POLYGLOT_LIVE
            ObjectView held = view.Untyped;
            return held.IsNull || (IsOld(held) && held.Path is string path && !Package.TryFind(path, out T _));
#else
            return false;
#endif
        }

        /// <summary>Leaves the server. The packages stay valid.</summary>
        public void Dispose()
        {
#if POLYGLOT_LIVE
            _link.Close();
#endif
        }

#if POLYGLOT_LIVE
        private bool IsOld(ObjectView view) => !view.IsNull && view.Package != Package;
#endif
    }
}
