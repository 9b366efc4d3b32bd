namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>From bytes to a checked package in the reader's schema. For generated code only.</summary>
    public static class Opening
    {
        /// <summary>Checks a package, whatever its schema is.</summary>
        public static StoredPackage Store(Storage storage, SchemaInfo reader, bool trusted)
        {
            try
            {
                var image = new Image(storage, reader, trusted);
                if (!trusted) Checker.Check(image);
                return new StoredPackage(storage, image, reader);
            }
            catch (PackageException)
            {
                storage.Release();
                throw;
            }
        }

        /// <summary>
        /// Checks and patches the caller's bytes. They are copied only if they would otherwise be read after opening.
        /// </summary>
        public static StoredPackage Load(byte[] bytes, IEnumerable<byte[]> patches, SchemaInfo reader)
        {
            Image.CheckHeader(bytes, bytes?.Length ?? 0);
            var all = new List<byte[]>(patches ?? Array.Empty<byte[]>());
            bool isKept = all.Count == 0 && BitConverter.ToUInt64(bytes, Image.FingerprintAt) == reader.Fingerprint;
            return Store(isKept ? Storage.Copy(bytes) : Storage.Borrow(bytes), reader, trusted: false).ApplyAll(all);
        }

        /// <summary>Loads each source only when its turn comes, so that the first fault is the one reported.</summary>
        public static IEnumerable<TLoaded> Each<T, TLoaded>(IEnumerable<T> sources, Func<T, TLoaded> load)
        {
            foreach (T source in sources ?? Array.Empty<T>()) yield return load(source);
        }

        /// <summary>The package itself if it can be read as it is, and otherwise a linked and converted one.</summary>
        internal static StoredPackage Resolve(
            StoredPackage package, IEnumerable<StoredPackage> dependencies, SchemaInfo reader)
        {
            var all = new List<StoredPackage>(dependencies ?? Array.Empty<StoredPackage>()) { package };
            if (all.Contains(null)) throw new PackageException(Reason.NotAPackage, "a package is null");
            var seen = new HashSet<ulong>();
            all.RemoveAll(one => !seen.Add(one.Checksum));
            if (all.Count == 1 && package.Image.Schema == reader && package.Image.Imports.Count == 0) return package;
            try
            {
                foreach (StoredPackage one in all) one.Image.CheckGroups(reader);
                return new Repacker(all, reader).Repack();
            }
            catch (OutOfMemoryException error)
            {
                throw new PackageException(Reason.Size, "there is not enough memory to convert the package", error);
            }
            finally
            {
                // This also keeps their bytes from being collected while they are read.
                foreach (StoredPackage one in all) one.Storage.Release();
            }
        }
    }
}
