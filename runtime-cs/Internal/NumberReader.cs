namespace Polyglot.Runtime.Internal
{
    using System;

    /// <summary>Reads the notation of embedded schemas and patches.</summary>
    internal abstract class NumberReader
    {
        protected readonly byte[] Source;
        protected int At;

        protected NumberReader(byte[] source, int at)
        {
            Source = source;
            At = at;
        }

        /// <summary>The error for a fault such as "ends early".</summary>
        protected abstract PackageException Malformed(string fault);

        protected ulong Number()
        {
            ulong value = 0;
            for (int shift = 0; ; shift += 7)
            {
                byte next = Source[Skip(1)];
                if (shift == 63 && next > 1) throw Malformed("has a number that is out of range");
                value |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80) return value;
            }
        }

        protected ulong AtMost(ulong most)
        {
            ulong value = Number();
            return value <= most ? value : throw Malformed("has a number that is out of range");
        }

        protected int Below(int bound) =>
            bound > 0 ? (int)AtMost((ulong)bound - 1) : throw Malformed("has a number that is out of range");

        /// <summary>
        /// The length of a list. Each item takes a byte at least, which bounds what is allocated for it.
        /// </summary>
        protected int Count() => Available(Number());

        protected ReadOnlySpan<byte> Bytes()
        {
            int count = Count();
            return Source.AsSpan(Skip((ulong)count), count);
        }

        /// <summary>Passes over bytes, and returns where they start.</summary>
        protected int Skip(ulong count)
        {
            int start = At;
            At += Available(count);
            return start;
        }

        protected void Finish()
        {
            if (At != Source.Length) throw Malformed("has bytes left over");
        }

        private int Available(ulong count) =>
            count <= (ulong)(Source.Length - At) ? (int)count : throw Malformed("ends early");
    }
}
