namespace Polyglot.Runtime.Internal
{
    internal enum SectionKind : uint
    {
        Objects = 1, Resources, Paths, Runs, Imports, Pool, Sorted, HashSlots, HashTags, Text,
    }

    /// <summary>An entry of the directory, with what follows from the schema.</summary>
    internal sealed class Section
    {
        /// <summary>Stands for a section that the package does not have.</summary>
        public static readonly Section Missing = new Section { Stride = 1 };

        public SectionKind Kind;
        public uint Id;
        public uint Slot;
        public int Count;
        public int Stride;
        public nint Start;
        public int Size;

        /// <summary>For objects: how many objects lie before the first of these.</summary>
        public int Ordinal;

        /// <summary>For objects: 2^32 over the stride, rounded up, so that finding a row needs no division.</summary>
        public ulong Reciprocal;

        /// <summary>For objects, resources and pools: what must be checked in each element.</summary>
        public Slot[] Slots;

        /// <summary>For a pool: how many pools lie on the way from its root, itself included.</summary>
        public int Depth;

        public nint End => Start + Size;

        public nint this[int index] => Start + index * Stride;

        /// <summary>For objects: the position of the one at an address.</summary>
        public int RowOf(nint at) => (int)((uint)(at - Start) * Reciprocal >> 32);

        public bool Holds(nint at) => (nuint)(at - Start) < (uint)Size;
    }
}
