namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>A converter's work on one package. For generated code only.</summary>
    /// <remarks>A pointer's target is made blank and filled later, so chains and cycles need no recursion.</remarks>
    public sealed class Conversion
    {
        private const int CacheBits = 12, StringsBeforeCache = 256;

        internal readonly PackageBase Package;
        private readonly Image _image;
        private readonly Stack<Unfilled> _unfilled = new Stack<Unfilled>();
        private Dictionary<nint, Resource> _resources;

        /// <summary>The objects made so far, by their number in the file: in `_few` until an array of all is worth its size.</summary>
        private Dictionary<int, DataObject> _few = new Dictionary<int, DataObject>();
        private Made[] _all;

        /// <summary>Recent strings by address, since a package shares equal ones.</summary>
        private CachedString[] _strings;
        private int _stringCount;

        internal Conversion(PackageBase package)
        {
            Package = package;
            _image = package.Image;
        }

        /// <summary>The object that a pointer's target becomes. Its fields are set before the conversion ends.</summary>
        public DataObject Target(ObjectView view)
        {
            if (view.IsNull) return null;
            Section section = _image.ObjectsOf(view.Type);
            if (!section.Holds(view.At)) return Begin(view);
            int ordinal = section.Ordinal + (int)((uint)(view.At - section.Start) / (uint)section.Stride);
            if (_all != null) return _all[ordinal].Object ??= Begin(view);
            if (!_few.TryGetValue(ordinal, out DataObject made)) _few[ordinal] = made = Begin(view);
            if (_few.Count > _image.ObjectCount / 32) UseArray();
            return made;
        }

        /// <summary>Text as a string.</summary>
        public string String(Utf8Text text)
        {
            if (text.IsEmpty) return "";
            if (_strings is null)
            {
                if (++_stringCount < StringsBeforeCache) return text.ToString();
                _strings = new CachedString[1 << CacheBits];
            }
            ref CachedString cached = ref _strings[(uint)text.Start * 0x9E3779B1 >> 32 - CacheBits];
            if (cached.Start != text.Start || cached.Length != text.Length)
                cached = new CachedString { Start = text.Start, Length = text.Length, Text = text.ToString() };
            return cached.Text;
        }

        /// <summary>A file, copied once however many fields name it.</summary>
        public Resource File(ResourceView view)
        {
            if (view.IsNull) return null;
            _resources ??= new Dictionary<nint, Resource>();
            if (!_resources.TryGetValue(view.At, out Resource made)) _resources[view.At] = made = new Resource(view.Path, view.ToArray());
            return made;
        }

        /// <summary>Numbers, enums or vectors as a list.</summary>
        public static List<T> List<T>(ArrayView<T, Plain<T>> view) where T : unmanaged
        {
            var list = new List<T>(view.Count);
#if NET
            list.AddRange(view.AsSpan());
#else
            foreach (T item in view) list.Add(item);
#endif
            return list;
        }

        internal DataObject Root(ObjectView view)
        {
            DataObject root = Target(view);
            while (_unfilled.Count > 0)
            {
                Unfilled next = _unfilled.Pop();
                next.Object.Fill(next.View, this);
            }
            return root;
        }

        /// <summary>Makes all objects and then fills them, so that both passes run through memory in order.</summary>
        internal DataObject[] All()
        {
            if (_all is null) UseArray();
            var objects = new DataObject[_all.Length];
            var isNew = new bool[_all.Length];
            for (int number = 0; number < _image.ObjectSections; number++)
            {
                Section section = _image.Sections[number];
                for (int ordinal = section.Ordinal; ordinal < section.Ordinal + section.Count; ordinal++)
                {
                    isNew[ordinal] = _all[ordinal].Object is null;
                    objects[ordinal] = _all[ordinal].Object ??= Package.Blank((int)section.Id, this);
                }
            }
            for (int number = 0; number < _image.ObjectSections; number++)
            {
                Section section = _image.Sections[number];
                for (int i = 0; i < section.Count; i++)
                    if (isNew[section.Ordinal + i]) objects[section.Ordinal + i].Fill(new ObjectView(Package, section[i], (int)section.Id), this);
            }
            return objects;
        }

        private DataObject Begin(ObjectView view)
        {
            DataObject blank = Package.Blank(view.Type, this);
            _unfilled.Push(new Unfilled { Object = blank, View = view });
            return blank;
        }

        private void UseArray()
        {
            _all = new Made[_image.ObjectCount];
            foreach (KeyValuePair<int, DataObject> made in _few) _all[made.Key].Object = made.Value;
            _few = null;
        }

        /// <summary>Wrapped, since storing into an array of a class checks the type each time.</summary>
        private struct Made
        {
            public DataObject Object;
        }

        private struct Unfilled
        {
            public DataObject Object;
            public ObjectView View;
        }

        private struct CachedString
        {
            public nint Start;
            public int Length;
            public string Text;
        }
    }
}
