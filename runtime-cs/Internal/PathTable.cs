namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Globalization;
    using System.Text;
    using static PackageException;

    /// <summary>Objects' paths: those that are listed, and those that runs derive.</summary>
    internal static unsafe class PathTable
    {
        public const int PathSize = 12, RunSize = 20, LongestPrefix = 255;

        /// <summary>Offsets after the text with which both a listed path and a run begin.</summary>
        public const int Pointer = 8, Count = 12, FirstNumber = 16;

        /// <summary>Checks that the two sections name every object once, in order.</summary>
        public static void Check(Image image)
        {
            nint path = image.Paths.Start, pathsEnd = image.Paths.End, run = image.Runs.Start, runsEnd = image.Runs.End;
            for (int i = 0; i < image.ObjectSections; i++)
            {
                Section section = image.Sections[i];
                for (nint at = section.Start, end = section.End; at != end;)
                {
                    if (path != pathsEnd && Names(path, at))
                    {
                        path += PathSize;
                        at += section.Stride;
                        continue;
                    }
                    Need(run != runsEnd && Names(run, at), "an object has no path");
                    long count = *(uint*)(run + Count), first = *(uint*)(run + FirstNumber);
                    Need(
                        count > 0 && count * section.Stride <= end - at && first + count <= 1L << 32,
                        "a run of paths is too long or empty");
                    FieldInfo[] key = image.Schema.Structs[section.Id].Key?.Fields;
                    bool hasFitKey = key?.Length == 1 && (key[0].Type.IsInteger || key[0].Type.Code == Code.String);
                    Need(first > 0 || hasFitKey, "a run of paths has no key to use");
                    Need(*(uint*)(run + 4) <= LongestPrefix, "a run of paths has too long a prefix");
                    run += RunSize;
                    at += (int)count * section.Stride;
                }
            }
            Need(path == pathsEnd && run == runsEnd, "a path names no object");
        }

        /// <summary>The object with a path, or 0.</summary>
        public static nint Find(PackageBase package, byte* path, int length)
        {
            Image image = package.Image;
            nint listed = image.Hashes[0]?.Find(path, length, 0) ?? 0;
            if (listed != 0) return Raw.Target(listed + Pointer);
            for (nint run = image.Runs.Start, end = image.Runs.End; run != end; run += RunSize)
            {
                ReadOnlySpan<byte> prefix = TextProbe.TextAt(run);
                if (!new ReadOnlySpan<byte>(path, length).StartsWith(prefix)) continue;
                nint found = FindInRun(package, run, path + prefix.Length, length - prefix.Length);
                if (found != 0) return found;
            }
            return 0;
        }

        /// <summary>The path of an object of this section.</summary>
        public static string PathOf(Image image, Section section, nint at)
        {
            nint path = LastUpTo(image.Paths, at);
            if (path != 0 && Names(path, at)) return Decode(path);
            nint run = LastUpTo(image.Runs, at);
            long first = *(uint*)(run + FirstNumber);
            if (first > 0)
            {
                long number = first + (at - Raw.Target(run + Pointer)) / section.Stride;
                return Decode(run) + number.ToString(CultureInfo.InvariantCulture);
            }
            FieldInfo key = image.Schema.Structs[section.Id].Key.Fields[0];
            if (key.Type.IsText) return Decode(run) + Decode(at + key.Offset);
            ulong bits = Raw.Bits(at + key.Offset, key.Type.Size);
            ulong sign = IntegerProbe.SignBit(key.Type.Size, key.Type.Order);
            return (bits & sign) == 0
                ? Decode(run) + bits.ToString(CultureInfo.InvariantCulture)
                : Decode(run) + "-" + (2 * sign - bits).ToString(CultureInfo.InvariantCulture);
        }

        private static bool Names(nint entry, nint at) =>
            *(int*)(entry + Pointer) != 0 && Raw.Target(entry + Pointer) == at;

        private static string Decode(nint text) => Encoding.UTF8.GetString(TextProbe.TextAt(text));

        /// <summary>The last entry whose object lies at or before an address, or 0.</summary>
        private static nint LastUpTo(Section entries, nint at)
        {
            int low = 0;
            for (int high = entries.Count; low < high;)
            {
                int middle = (low + high) / 2;
                if (Raw.Target(entries[middle] + Pointer) <= at) low = middle + 1;
                else high = middle;
            }
            return low == 0 ? 0 : entries[low - 1];
        }

        private static nint FindInRun(PackageBase package, nint run, byte* rest, int length)
        {
            Image image = package.Image;
            nint start = Raw.Target(run + Pointer);
            Section section = image.SectionAt(start, 0, image.ObjectSections);
            uint count = *(uint*)(run + Count), first = *(uint*)(run + FirstNumber);
            if (first > 0)
                return TryParse(rest, length, 0, 8, out ulong number) && number - first < count
                    ? start + (int)(number - first) * section.Stride
                    : 0;
            IndexInfo index = image.Schema.Structs[section.Id].Key;
            FieldInfo key = index.Fields[0];
            (int size, KeyOrder order) = (key.Type.Size, key.Type.Order);
            nint found = 0;
            if (index.IsHashed) found = image.Hashes[index.Id + 1].Find(rest, length, key.Offset);
            else if (TryParse(rest, length, IntegerProbe.SignBit(size, order), size, out ulong bits))
                found = package.Sorted(index.Id).Unique(key.Offset, new IntegerProbe(bits, size, order));
            return (nuint)(found - start) < count * (uint)section.Stride ? found : 0;
        }

        /// <summary>Reads plain decimal as the bits of an integer of this size. `sign` is its sign bit, or 0.</summary>
        private static bool TryParse(byte* text, int length, ulong sign, int size, out ulong bits)
        {
            bits = 0;
            int at = length > 0 && text[0] == '-' && sign != 0 ? 1 : 0;
            bool isNegative = at == 1;
            if (at == length || (text[at] == '0' && length > 1)) return false;
            ulong mask = ulong.MaxValue >> 64 - 8 * size, most = isNegative ? sign : mask - sign;
            for (; at < length; at++)
            {
                uint digit = (uint)(text[at] - '0');
                if (digit > 9 || bits > (most - digit) / 10) return false;
                bits = bits * 10 + digit;
            }
            if (isNegative) bits = 0 - bits & mask;
            return true;
        }
    }
}
