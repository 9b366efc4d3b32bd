namespace Polyglot.Runtime
{
    using System;

    /// <summary>
    /// Why a package was refused. Every reader, in any language, gives the same reason for the same file.
    /// </summary>
    public enum Reason
    {
        /// <summary>The file cannot be read.</summary>
        Io,
        /// <summary>The bytes do not start as a package does.</summary>
        NotAPackage,
        /// <summary>The package has another format version.</summary>
        Version,
        /// <summary>The package is cut short, has bytes added, or is too large.</summary>
        Size,
        /// <summary>The bytes changed after they were written.</summary>
        Checksum,
        /// <summary>The package breaks a rule of the format.</summary>
        Damaged,
        /// <summary>The package was built for other groups than this code.</summary>
        Groups,
        /// <summary>The package needs another one, which was not given or does not fit.</summary>
        Dependency,
        /// <summary>The package was built from another schema.</summary>
        Schema,
        /// <summary>A patch is damaged, or is for another package.</summary>
        Patch,
    }

    /// <summary>A package was refused. Opening throws nothing else, whatever the bytes are.</summary>
    public sealed class PackageException : Exception
    {
        internal PackageException(Reason reason, string message, Exception cause = null) : base(message, cause)
        {
            Reason = reason;
        }

        /// <summary>Why it was refused.</summary>
        public Reason Reason { get; }

        internal static PackageException Damaged(string fault) =>
            new PackageException(Reason.Damaged, "the package is damaged: " + fault);

        internal static void Need(bool condition, string fault)
        {
            if (!condition) throw Damaged(fault);
        }
    }
}
