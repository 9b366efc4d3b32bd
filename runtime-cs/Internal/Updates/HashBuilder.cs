namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>Works out a hash table as docs/format.md tells a writer to, without probing.</summary>
    internal sealed unsafe class HashBuilder
    {
        /// <summary>Up to this many keys of one bucket are told apart by comparing each pair of hashes.</summary>
        private const int SmallBucket = 8;

        public readonly int Buckets;
        private readonly Image _image;

        /// <summary>Where the key of an element at position 0 would lie.</summary>
        private readonly nint _keys;

        /// <summary>For each bucket, the slot after its last key.</summary>
        private readonly int[] _ends;

        /// <summary>For each slot, the low half of the hash above the element's position; 0 if it is empty.</summary>
        private readonly ulong[] _entries;

        /// <summary>For either section of the table.</summary>
        [MethodImpl(Checker.Hot)]
        public HashBuilder(Image image, Section section)
        {
            IndexInfo index = Indexing.IndexOf(image, section);
            var keys = new ulong[Indexing.CountCovered(image, index)];
            Indexing.ListCovered(image, index, keys);
            _image = image;
            _keys = image.Start + (index?.Fields[0].Offset ?? 0);
            Buckets = BucketsFor(keys.Length);
            int[] next = _ends = new int[Buckets], buckets = new int[keys.Length];
            for (int i = 0; i < keys.Length; i++)
            {
                nint key = _keys + (int)keys[i];
                ulong hash = XxHash64.Hash((byte*)key + *(int*)key, *(int*)(key + 4));
                keys[i] |= hash << 32;
                buckets[i] = (int)HashTable.FirstSlot(hash, (uint)next.Length);
            }
            foreach (int bucket in buckets) next[bucket]++;
            int end = 0;
            for (int bucket = 0; bucket < next.Length; bucket++)
            {
                // A mask takes the place of a branch that cannot be predicted.
                int start = end - (end - bucket & end - bucket >> 31);
                end = start + next[bucket];
                next[bucket] = start;
            }
            ulong[] entries = _entries = new ulong[Math.Max(Buckets, end) + HashTable.Tail];
            for (int i = 0; i < keys.Length; i++) entries[next[buckets[i]]++] = keys[i];
        }

        /// <summary>How many slots it has.</summary>
        public int Count => _entries.Length;

        public static int BucketsFor(int keys)
        {
            int wanted = Math.Max(4, keys + keys / 3), step = 1;
            while (wanted / step >= 8) step *= 2;
            return (wanted + step - 1) / step * step;
        }

        /// <summary>Fills the slots section or the tags section.</summary>
        [MethodImpl(Checker.Hot)]
        public void Write(Section section)
        {
            ulong[] entries = _entries;
            int first = (int)(section.Start - _image.Start);
            var start = (byte*)section.Start;
            bool isTags = section.Kind == SectionKind.HashTags;
            for (int i = 0; i < entries.Length; i++)
            {
                int position = (int)entries[i], ifFull = -position >> 31;
                if (isTags) start[i] = (byte)(((int)(entries[i] >> 32) | 0x80) & ifFull);
                else ((int*)start)[i] = position - (first + 4 * i) - 1 & ifFull;
            }
        }

        /// <summary>The address of a key that occurs twice, or 0.</summary>
        [MethodImpl(Checker.Hot)]
        public nint FindRepeat()
        {
            ulong[] entries = _entries;
            for (int bucket = 0, first = 0; bucket < _ends.Length; first = _ends[bucket++])
            {
                int end = _ends[bucket];
                if (end - first < 2) continue;
                first = Math.Max(first, bucket);
                bool mayRepeat = end - first > SmallBucket;
                for (int i = first + 1; i < end && !mayRepeat; i++)
                    for (int j = first; j < i; j++) mayRepeat |= (entries[i] ^ entries[j]) >> 32 == 0;
                if (!mayRepeat) continue;
                var positions = new int[end - first];
                for (int i = 0; i < positions.Length; i++) positions[i] = (int)entries[first + i];
                nint repeat =
                    Indexing.SortDistinct(positions, 0, positions.Length, _keys, SchemaLayout.Simple[(int)Code.String]);
                if (repeat != 0) return repeat;
            }
            return 0;
        }
    }
}
