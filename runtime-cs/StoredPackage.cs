namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using Internal;

    /// <summary>
    /// A checked package as it was built: in its own schema, and not linked. Patches apply to this form.
    /// </summary>
    /// <remarks>
    /// `Schema.Store` makes one, and `Schema.Open` reads it, in place unless it must be converted or linked. It never
    /// changes, so any number of threads may use it.
    /// </remarks>
    public sealed class StoredPackage
    {
        internal readonly Storage Storage;
        internal readonly Image Image;
        private readonly SchemaInfo _reader;

        internal StoredPackage(Storage storage, Image image, SchemaInfo reader)
        {
            Storage = storage;
            Image = image;
            _reader = reader;
            Checksum = image.Checksum;
        }

        /// <summary>The checksum in the header, which identifies the package and which a patch for it names.</summary>
        public ulong Checksum { get; }

        /// <summary>The checked result of a patch, in memory of its own. This package stays as it is.</summary>
        public StoredPackage Apply(ReadOnlySpan<byte> patch) => Patcher.Apply(this, patch.ToArray(), _reader);

        /// <inheritdoc cref="Apply(ReadOnlySpan{byte})"/>
        public StoredPackage Apply(byte[] patch) => Apply(patch.AsSpan());

        /// <summary>Applies patches one after another. With none, it is this package.</summary>
        public StoredPackage ApplyAll(IEnumerable<byte[]> patches)
        {
            StoredPackage result = this;
            foreach (byte[] patch in patches ?? Array.Empty<byte[]>()) result = result.Apply(patch);
            return result;
        }

        /// <summary>A copy of its bytes, which are those of the file that the builder wrote.</summary>
        public unsafe byte[] ToArray()
        {
            byte[] bytes = new ReadOnlySpan<byte>((void*)Image.Start, Image.Length).ToArray();
            GC.KeepAlive(this);
            return bytes;
        }
    }
}
