namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using System.Runtime.InteropServices;
    using Internal;

    /// <summary>An open package. Any number of threads may read it at once.</summary>
    /// <remarks>The generated class adds the lookups of its schema.</remarks>
    public abstract unsafe class PackageBase : IDisposable
    {
        /// <summary>Keys of up to this many bytes are encoded on the stack.</summary>
        private const int ShortKey = 96;

        internal readonly byte[] Anchor;
        internal readonly nint AnchorAddress;
        internal readonly ulong Fingerprint;
        private readonly Storage _storage;
        private Image _image;

        /// <summary>Links the package and converts it to the generated code's schema, if it needs either.</summary>
        protected PackageBase(StoredPackage stored, IEnumerable<StoredPackage> dependencies, SchemaInfo schema)
        {
            StoredPackage readable = Opening.Resolve(stored, dependencies, schema);
            _storage = readable.Storage;
            _image = readable.Image;
            Anchor = _storage.Anchor;
            AnchorAddress = _storage.AnchorAddress;
            Fingerprint = schema.Fingerprint;
            Checksum = stored.Checksum;
        }

        /// <summary>The checksum of the package as it was built or patched, before any linking or conversion.</summary>
        public ulong Checksum { get; }

        /// <summary>How many objects it holds.</summary>
        public int Count => Image.ObjectCount;

        internal Image Image
        {
            [MethodImpl(Raw.Inline)] get => _image ?? ThrowDisposed();
        }

        /// <summary>The objects of a type and its subtypes, in the order of the file.</summary>
        [MethodImpl(Raw.Inline)]
        public ObjectRange<T> All<T>() where T : struct, IView<T>
        {
            Family family = FamilyOf<T>();
            return new ObjectRange<T>(this, family.First, family.Last);
        }

        /// <summary>Every object, in the order of the file.</summary>
        public IEnumerable<ObjectView> All()
        {
            Image image = Image;
            for (int number = 0; number < image.ObjectSections; number++)
            {
                Section section = image.Sections[number];
                for (int i = 0; i < section.Count; i++) yield return new ObjectView(this, section[i], (int)section.Id);
            }
        }

        /// <summary>Finds an object by its path. False if there is none, or if it is not a `T` or a subtype.</summary>
        [MethodImpl(Raw.Inline)]
        public bool TryFind<T>(TextKey path, out T view) where T : struct, IView<T> => Find(path).TryCast(out view);

        /// <inheritdoc cref="TryFind{T}(TextKey, out T)"/>
        [MethodImpl(Raw.Inline)]
        public bool TryFind<T>(string path, out T view) where T : struct, IView<T> =>
            Find((TextKey)path).TryCast(out view);

        /// <inheritdoc cref="TryFind{T}(TextKey, out T)"/>
        [MethodImpl(Raw.Inline)]
        public bool TryFind<T>(Utf8Text path, out T view) where T : struct, IView<T> =>
            Find((TextKey)path).TryCast(out view);

        /// <summary>The object with a path, whatever its type, or a null view.</summary>
        public ObjectView Find(TextKey path)
        {
            nint at = Locate(path, 0, 0);
            if (at == 0) return default;
            Image image = Image;
            return new ObjectView(this, at, (int)image.SectionAt(at, 0, image.ObjectSections).Id);
        }

        /// <summary>
        /// The path of one of this package's objects. Null for a null view, and for a struct that lies within another.
        /// </summary>
        public string PathOf(ObjectView view) =>
            view.IsNull || view.Package == this
                ? view.Path
                : throw new ArgumentException("The view is of another package.", nameof(view));

        /// <summary>Ends the use of memory that came through a call named Unsafe, and unmaps a mapped file.</summary>
        /// <remarks>
        /// On managed bytes it does nothing: they stay for as long as the package or any view is reachable.
        /// </remarks>
        public void Dispose()
        {
            if (Anchor.Length > 0) return;
            _image = null;
            _storage.Release();
        }

        /// <summary>The object with a key in a hashed index.</summary>
        [MethodImpl(Raw.Inline)]
        protected bool TryHashed<T>(int index, int offset, TextKey key, out T view) where T : struct, IView<T>
        {
            nint at = Locate(key, index + 1, offset);
            view = default(T).At(at == 0 ? null : this, at);
            return at != 0;
        }

        /// <summary>The whole of a sorted index.</summary>
        protected internal Search Sorted(int index)
        {
            Image image = Image;
            if (image.Sorted[index] is Section pointers) return new Search(this, pointers.Start, pointers.Count, 0);
            StructInfo type = image.Schema.Indexes[index].Struct;
            Section objects = image.CountOf(type) == 0
                ? Section.Missing
                : image.Sections[image.SectionsBefore[type.Id]];
            return new Search(this, objects.Start, objects.Count, objects.Stride);
        }

        /// <summary>A new object of a struct, with no field set.</summary>
        protected abstract DataObject CreateBlank(int type, Conversion conversion);

        internal nint Hashed(IndexInfo index, string key) => Locate(key, index.Id + 1, index.Fields[0].Offset);

        internal DataObject Blank(int type, Conversion conversion) => CreateBlank(type, conversion);

        [MethodImpl(Raw.Inline)]
        internal Family FamilyOf<T>() where T : struct, IView<T>
        {
            Family family = default(T).Family;
            if (family.Fingerprint != Fingerprint) ThrowForeign();
            return family;
        }

        private static void ThrowForeign() =>
            throw new ArgumentException("The view type belongs to another schema than the package.");

        private Image ThrowDisposed() => throw new ObjectDisposedException(nameof(PackageBase));

        /// <summary>Searches a hash table, or all paths if it is table 0. A null string matches nothing.</summary>
        private nint Locate(TextKey key, int table, int offset)
        {
            if (key.IsNull) return 0;
            fixed (byte* units = key.Units)
            {
                if (!key.IsUtf16) return Locate(units, key.Units.Length, table, offset);
                int length = key.Units.Length / 2;
                if (length > ShortKey / 3) return LocateLong((char*)units, length, table, offset);
                KeyBuffer buffer;
                return Locate(buffer.Bytes, TextKey.Encode((char*)units, length, buffer.Bytes), table, offset);
            }
        }

        /// <summary>Very long keys take unmanaged memory, so that no lookup gives the collector work.</summary>
        private nint LocateLong(char* key, int length, int table, int offset)
        {
            if (length <= 1024)
            {
                byte* stack = stackalloc byte[3 * length];
                return Locate(stack, TextKey.Encode(key, length, stack), table, offset);
            }
            IntPtr heap = Marshal.AllocHGlobal((nint)length * 3);
            try
            {
                return Locate((byte*)heap, TextKey.Encode(key, length, (byte*)heap), table, offset);
            }
            finally
            {
                Marshal.FreeHGlobal(heap);
            }
        }

        private nint Locate(byte* key, int length, int table, int offset)
        {
            nint found = table == 0
                ? PathTable.Find(this, key, length)
                : Image.Hashes[table]?.Find(key, length, offset) ?? 0;
            GC.KeepAlive(this);
            return found;
        }

        private struct KeyBuffer
        {
            public fixed byte Bytes[ShortKey];
        }
    }
}
