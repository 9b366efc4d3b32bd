namespace Polyglot.Runtime
{
    using System;
    using Internal;

    /// <summary>A `file` in a package.</summary>
    public readonly struct ResourceView
    {
        internal readonly PackageBase Package;
        internal readonly nint At;

        internal ResourceView(PackageBase package, nint at)
        {
            Package = package;
            At = at;
        }

        /// <summary>Whether the field names no file.</summary>
        public bool IsNull => Package is null;

        /// <summary>Its path below the resources folder.</summary>
        public Utf8Text Path => Raw.Text(Package, At);

        /// <summary>How many bytes it has.</summary>
        public int Length => Raw.Read<int>(Package, At + 12);

        /// <summary>The bytes where they lie.</summary>
        public ReadOnlySpan<byte> Span => Raw.Array<byte, Plain<byte>>(Package, At + 8).AsSpan();

        /// <summary>A copy of the bytes.</summary>
        public byte[] ToArray() => Span.ToArray();
    }

    /// <summary>A `file` in an object. Objects from one converter share it.</summary>
    public sealed class Resource
    {
        /// <summary>Holds the array itself, not a copy.</summary>
        public Resource(string path, byte[] bytes)
        {
            Path = path;
            Bytes = bytes;
        }

        /// <summary>Its path below the resources folder.</summary>
        public string Path { get; }

        /// <summary>Its content.</summary>
        public byte[] Bytes { get; }
    }
}
