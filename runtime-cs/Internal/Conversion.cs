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

        /// <summary>
        /// The objects made so far, by their number in the file: in `_few` until an array of all is worth its size.
        /// </summary>
        private Dictionary<int, DataObject> _few = new Dictionary<int, DataObject>();
        private DataObject[] _all;

        /// <summary>Recent strings by their place, since a package shares equal ones.</summary>
        private CachedString[] _strings;
        private int _stringCount;
        private TreeBuilder _trees;

        internal Conversion(PackageBase package)
        {
            Package = package;
            _image = package.Image;
        }

        /// <summary>
        /// The object that a pointer's target becomes. Its fields are set before the conversion ends.
        /// </summary>
        /// <remarks>It touches neither the target nor an object already made, as each would be a cache miss.</remarks>
        [MethodImpl(Raw.Inline)]
        public T Target<T, TView>(TView view) where T : DataObject where TView : struct, IView<TView>
        {
            nint at = view.Address;
            if (at == 0) return null;
            Family family = view.Family;
#if NET && !POLYGLOT_VERIFY_READS
            return Unsafe.As<T>(Target(at, family.First, family.Last));
#else
            return (T)Target(at, family.First, family.Last);
#endif
        }

        internal TreeBuilder Trees => _trees ??= new TreeBuilder();

        /// <summary>Notes a node that is being filled.</summary>
        public void Node(ModelNode node) => Trees.Add(node);

        /// <summary>Text as a string.</summary>
        public string String(Utf8Text text)
        {
            if (text.IsEmpty) return "";
            if (_strings is null)
            {
                if (++_stringCount < StringsBeforeCache) return text.ToString();
                _strings = new CachedString[1 << CacheBits];
            }
            uint start = (uint)text.Start;
            ref CachedString cached = ref _strings[start * 0x9E3779B1 >> 32 - CacheBits];
            if (cached.Start == start && cached.Length == text.Length) return cached.Text;
            cached.Start = start;
            cached.Length = text.Length;
            return cached.Text = text.ToString();
        }

        /// <summary>A file, copied once however many fields name it.</summary>
        public Resource File(ResourceView view)
        {
            if (view.IsNull) return null;
            _resources ??= new Dictionary<nint, Resource>();
            if (_resources.TryGetValue(view.At, out Resource made)) return made;
            return _resources[view.At] = new Resource(view.Path, view.ToArray());
        }

        /// <summary>Numbers, enums or vectors as a list.</summary>
        public static List<T> List<T>(ArrayView<T, Plain<T>> view) where T : unmanaged
        {
            var result = new ListBuilder<T>(view.Count);
            foreach (T item in view) result.Add(item);
            return result.List;
        }

        /// <summary>Converts a view of an object, or of a struct that lies within another.</summary>
        internal DataObject Root(ObjectView view)
        {
            bool isObject = _image.ObjectsOf(view.Type).Holds(view.At);
            DataObject root = isObject ? Target(view.At, view.Type, view.Type) : Begin(view.At, view.Type);
            while (_unfilled.Count > 0)
            {
                Unfilled next = _unfilled.Pop();
                next.Object.Fill(next.At, this);
            }
            _trees?.Finish();
            return root;
        }

        /// <summary>Makes all objects and then fills them, so that both passes run through memory in order.</summary>
        internal IReadOnlyList<DataObject> All()
        {
            if (_all is null) UseArray();
            // A span, since each store into an array of a class would check the object's type.
            Span<DataObject> all = _all;
            var isBlank = new bool[all.Length];
            ReadOnlySpan<Section> sections = _image.Sections.AsSpan(0, _image.ObjectSections);
            foreach (Section section in sections)
                for (int i = section.Ordinal, end = i + section.Count; i < end; i++)
                    if (isBlank[i] = all[i] is null) all[i] = Package.Blank((int)section.Id, this);
            foreach (Section section in sections)
                for (int i = section.Ordinal, end = i + section.Count; i < end; i++)
                    if (isBlank[i]) all[i].Fill(section[i - section.Ordinal], this);
            _trees?.Finish();
            return Array.AsReadOnly(_all);
        }

        private DataObject Target(nint at, int firstType, int lastType)
        {
            Section section =
                _image.SectionAt(at, _image.SectionsBefore[firstType], _image.SectionsBefore[lastType + 1]);
#if POLYGLOT_VERIFY_READS
            if (!section.Holds(at)) throw new InvalidOperationException("the target is no object");
#endif
            int ordinal = section.Ordinal + section.RowOf(at);
            if (_all != null) return _all[ordinal] ??= Begin(at, (int)section.Id);
            if (!_few.TryGetValue(ordinal, out DataObject made)) _few[ordinal] = made = Begin(at, (int)section.Id);
            if (_few.Count > _image.ObjectCount / 32) UseArray();
            return made;
        }

        private DataObject Begin(nint at, int type)
        {
            DataObject blank = Package.Blank(type, this);
            _unfilled.Push(new Unfilled { Object = blank, At = at });
            return blank;
        }

        private void UseArray()
        {
            _all = new DataObject[_image.ObjectCount];
            foreach (KeyValuePair<int, DataObject> made in _few) _all[made.Key] = made.Value;
            _few = null;
        }

        private struct Unfilled
        {
            public DataObject Object;
            public nint At;
        }

        private struct CachedString
        {
            public uint Start;
            public int Length;
            public string Text;
        }
    }
}
