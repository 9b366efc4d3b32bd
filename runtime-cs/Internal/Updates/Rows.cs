namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>The addresses of a column's values, which are evenly spaced or else listed.</summary>
    internal readonly unsafe struct Rows
    {
        public readonly nint Start;
        public readonly int Stride;
        public readonly int Count;

        /// <summary>For values that are written: their section, and their offset in its elements.</summary>
        public readonly GrowingPart Part;
        public readonly int Offset;

        /// <summary>Each value's distance from the start, or null if they are evenly spaced.</summary>
        private readonly int[] _listed;

        public Rows(nint start, int stride, int count, GrowingPart part = null, int offset = 0, int[] listed = null)
        {
            Start = start;
            Stride = stride;
            Count = count;
            Part = part;
            Offset = offset;
            _listed = listed;
        }

        public bool IsEven => _listed is null;

        public nint this[int row]
        {
            [MethodImpl(Raw.Inline)] get => Start + (_listed is null ? row * Stride : _listed[row]);
        }

        /// <summary>What lies this far into each value.</summary>
        public Rows At(int offset) => new Rows(Start + offset, Stride, Count, Part, Offset + offset, _listed);

        /// <summary>For evenly spaced values only.</summary>
        public Rows Slice(int first, int count) => new Rows(this[first], Stride, count, Part, Offset);

        [MethodImpl(Checker.Hot)]
        public Rows Pick(ReadOnlySpan<int> rows)
        {
            var listed = new int[rows.Length];
            for (int i = 0; i < listed.Length; i++) listed[i] = (int)(this[rows[i]] - Start);
            return new Rows(Start, 0, listed.Length, Part, Offset, listed);
        }

        /// <summary>The first element of each of these spans.</summary>
        [MethodImpl(Checker.Hot)]
        public Rows Followed()
        {
            var listed = new int[Count];
            for (int i = 0; i < listed.Length; i++) listed[i] = (int)(this[i] - Start) + *(int*)this[i];
            return new Rows(Start, 0, Count, listed: listed);
        }

        /// <summary>All `total` elements of these spans or fixed arrays.</summary>
        [MethodImpl(Checker.Hot)]
        public Rows Elements(TypeInfo type, int total)
        {
            int size = type.Length > 0 ? type.Item.Size : type.ElementSize, row = 0;
            nint start = 0, end = 0;
            for (; row < Count; row++)
            {
                nint first = FirstElement(type, row, out int count);
                if (count == 0) continue;
                if (start == 0) start = end = first;
                if (first != end) break;
                end += count * size;
            }
            if (row == Count) return new Rows(start, size, total);
            var listed = new int[total];
            for (row = total = 0; row < Count; row++)
            {
                int first = (int)(FirstElement(type, row, out int count) - start);
                for (int i = 0; i < count; i++) listed[total++] = first + i * size;
            }
            return new Rows(start, 0, total, listed: listed);
        }

        /// <summary>Copies this many bytes of each value.</summary>
        [MethodImpl(Checker.Hot)]
        public void CopyTo(Rows to, int size)
        {
            Rows from = this;
            int count = to.Count;
            if (from.Stride == size && to.Stride == size) Copy(from.Start, to.Start, size * count);
            else if (size == 4) for (int i = 0; i < count; i++) *(int*)to[i] = *(int*)from[i];
            else if (size == 1) for (int i = 0; i < count; i++) *(byte*)to[i] = *(byte*)from[i];
            else if (size == 2) for (int i = 0; i < count; i++) *(short*)to[i] = *(short*)from[i];
            else if (size > 16 || size % 4 != 0) for (int i = 0; i < count; i++) Copy(from[i], to[i], size);
            else for (int done = 0; done < size; done += 4) from.At(done).CopyTo(to.At(done), 4);
        }

        /// <summary>Gives each value these bytes.</summary>
        public void Fill(ReadOnlySpan<byte> value)
        {
            fixed (byte* start = value) new Rows((nint)start, 0, Count).CopyTo(this, value.Length);
        }

        /// <summary>Gives each value the low bytes of a number.</summary>
        public void Fill(ulong value, int size) => Fill(new ReadOnlySpan<byte>(&value, size));

        private static void Copy(nint from, nint to, int size) => Buffer.MemoryCopy((void*)from, (void*)to, size, size);

        [MethodImpl(Raw.Inline)]
        private nint FirstElement(TypeInfo type, int row, out int count)
        {
            nint at = this[row];
            count = type.Length > 0 ? type.Length : *(int*)(at + 4);
            return type.Length > 0 ? at : at + *(int*)at;
        }
    }
}
