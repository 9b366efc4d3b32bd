namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;
    using static PackageException;

    /// <summary>A table of pointers to elements that hold a text key.</summary>
    internal sealed unsafe class HashTable
    {
        public const int Tail = 8;

        public readonly Section Slots;
        public Section Tags = Section.Missing;

        public HashTable(Section slots)
        {
            Slots = slots;
        }

        /// <summary>Checks what the directory says of a table, which may be null, for this many keys.</summary>
        public static void CheckShape(HashTable table, int keys)
        {
            Need(table is null == (keys == 0), "a hash table is missing or has nothing to hold");
            if (table is null) return;
            Section slots = table.Slots;
            Need(
                slots.Slot > 0 && slots.Count >= (long)slots.Slot + Tail && slots.Count == table.Tags.Count,
                "a hash table's size is wrong");
        }

        /// <summary>Where the search for a key starts.</summary>
        [MethodImpl(Raw.Inline)]
        public static nint FirstSlot(ulong hash, uint buckets) => (nint)((hash >> 32) * buckets >> 32);

        /// <summary>The element whose text at this offset is the key, or 0.</summary>
        [MethodImpl(Raw.Inline)]
        public nint Find(byte* key, int length, int keyOffset)
        {
            ulong hash = XxHash64.Hash(key, length);
            nint first = FirstSlot(hash, Slots.Slot), slot = Slots.Start + first * 4;
            byte wanted = (byte)(hash | 0x80);
            for (byte* tag = (byte*)Tags.Start + first; *tag != 0; tag++, slot += 4)
            {
                if (*tag != wanted) continue;
                nint element = Raw.Target(slot), text = element + keyOffset;
                if (*(int*)(text + 4) != length) continue;
                var stored = new ReadOnlySpan<byte>((byte*)text + *(int*)text, length);
                if (stored.SequenceEqual(new ReadOnlySpan<byte>(key, length))) return element;
            }
            return 0;
        }
    }
}
