namespace Polyglot.Runtime.Internal
{
    using System;
    using System.IO;
    using System.IO.MemoryMappedFiles;
    using System.Runtime.ConstrainedExecution;
    using System.Runtime.InteropServices;

    /// <summary>The bytes of a package, at an address that is a multiple of 8 and does not move.</summary>
    /// <remarks>
    /// The finalizer is critical so that it runs after any of the user's, which may still read a view.
    /// </remarks>
    public sealed unsafe class Storage : CriticalFinalizerObject
    {
        internal const int MaxLength = 0x7FFF0000;

        private GCHandle _pin;
        private MemoryMappedViewAccessor _mapping;

        private Storage(byte[] anchor, nint start, int length)
        {
            Anchor = anchor;
            _pin = GCHandle.Alloc(anchor, GCHandleType.Pinned);
            AnchorAddress = _pin.AddrOfPinnedObject();
            Start = anchor.Length == 0 ? start : AnchorAddress + (-AnchorAddress & 7);
            Length = length;
        }

        /// <summary>
        /// Lets the bytes go once no view refers to them. A mapping stays, as spans over it cannot be tracked.
        /// </summary>
        ~Storage()
        {
            if (_pin.IsAllocated) _pin.Free();
        }

        /// <summary>The array that holds the bytes, or an empty one if they are not managed.</summary>
        internal byte[] Anchor { get; }

        internal nint AnchorAddress { get; }

        internal nint Start { get; }

        internal int Length { get; }

        /// <summary>A private copy.</summary>
        public static Storage Copy(ReadOnlySpan<byte> bytes)
        {
            Image.CheckHeader(bytes, bytes.Length);
            Storage storage = Allocate(bytes.Length);
            bytes.CopyTo(new Span<byte>((void*)storage.Start, bytes.Length));
            return storage;
        }

        /// <summary>The caller's array itself, unless its address is unfit.</summary>
        public static Storage Borrow(byte[] bytes)
        {
            Image.CheckHeader(bytes, bytes?.Length ?? 0);
            var storage = new Storage(bytes, 0, bytes.Length);
            return storage.Start == storage.AnchorAddress ? storage : Copy(bytes);
        }

        /// <summary>The caller's memory itself, unless its address is unfit.</summary>
        public static Storage Borrow(nint start, int length)
        {
            var bytes = start == 0 || length < 0 ? default : new ReadOnlySpan<byte>((void*)start, length);
            Image.CheckHeader(bytes, bytes.Length);
            return (start & 7) == 0 ? new Storage(new byte[0], start, length) : Copy(bytes);
        }

        /// <summary>A file's bytes.</summary>
        public static Storage Read(string path) => FromFile(path, (stream, length) =>
        {
            Storage storage = Allocate(length);
            if (Fill(stream, new Span<byte>((void*)storage.Start, length)) < length)
                throw new IOException("it shrank while it was read");
            return storage;
        });

        /// <summary>A file, mapped read-only.</summary>
        public static Storage Map(string path) => FromFile(path, (stream, length) =>
        {
            using var file = MemoryMappedFile.CreateFromFile(
                stream, null, 0, MemoryMappedFileAccess.Read, HandleInheritability.None, true);
            MemoryMappedViewAccessor mapping = file.CreateViewAccessor(0, length, MemoryMappedFileAccess.Read);
            byte* start = null;
            mapping.SafeMemoryMappedViewHandle.AcquirePointer(ref start);
            return new Storage(new byte[0], (nint)(start + mapping.PointerOffset), length) { _mapping = mapping };
        });

        /// <summary>A patch file's bytes.</summary>
        public static byte[] ReadPatch(string path) => WithFile(path, stream =>
        {
            if (stream.Length > MaxLength)
                throw new PackageException(Reason.Size, $"the patch is larger than {MaxLength} bytes");
            var bytes = new byte[stream.Length];
            Array.Resize(ref bytes, Fill(stream, bytes));
            return bytes;
        });

        /// <summary>Room for a package that is made here.</summary>
        internal static Storage Zeroed(int length)
        {
            Storage storage = Allocate(length);
#if NET
            new Span<byte>((void*)storage.Start, length).Clear();
#endif
            return storage;
        }

        /// <summary>Unmaps a mapped file. Managed bytes stay for as long as a view refers to them.</summary>
        internal void Release()
        {
            MemoryMappedViewAccessor mapping = System.Threading.Interlocked.Exchange(ref _mapping, null);
            mapping?.SafeMemoryMappedViewHandle.ReleasePointer();
            mapping?.Dispose();
        }

        private static Storage Allocate(int length)
        {
#if NET
            return new Storage(GC.AllocateUninitializedArray<byte>(length + 7, pinned: true), 0, length);
#else
            return new Storage(new byte[length + 7], 0, length);
#endif
        }

        /// <summary>
        /// Looks at the header first, so that a large file of another kind is refused without being read.
        /// </summary>
        private static Storage FromFile(string path, Func<FileStream, int, Storage> load) => WithFile(path, stream =>
        {
            var header = new byte[Image.HeaderSize];
            long length = stream.Length;
            Image.CheckHeader(header.AsSpan(0, Fill(stream, header)), length);
            stream.Position = 0;
            return load(stream, (int)length);
        });

        private static T WithFile<T>(string path, Func<FileStream, T> read)
        {
            try
            {
                using var stream =
                    new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.Read | FileShare.Delete, 1);
                return read(stream);
            }
            catch (Exception error) when (
                error is IOException or UnauthorizedAccessException or ArgumentException or NotSupportedException)
            {
                throw new PackageException(Reason.Io, $"cannot read {path}: {error.Message}", error);
            }
        }

        private static int Fill(Stream stream, Span<byte> buffer)
        {
            int filled = 0;
            for (int read = 1; read > 0 && filled < buffer.Length; filled += read)
                read = stream.Read(buffer.Slice(filled));
            return filled;
        }
    }
}
