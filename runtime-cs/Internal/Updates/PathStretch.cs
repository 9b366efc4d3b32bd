namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>Neighbouring objects whose paths are all listed, or all derived by one run.</summary>
    internal readonly unsafe struct PathStretch
    {
        /// <summary>Enough for any integer in decimal.</summary>
        public const int MaxDigits = 20;

        public readonly Rows Objects;

        /// <summary>The run, or the first of the listed paths.</summary>
        public readonly nint Entry;
        public readonly bool IsRun;

        private PathStretch(Rows objects, nint entry, bool isRun)
        {
            Objects = objects;
            Entry = entry;
            IsRun = isRun;
        }

        public bool FollowsKey => IsRun && FirstNumber == 0;

        /// <summary>What all of its paths start with.</summary>
        public ReadOnlySpan<byte> Prefix => IsRun ? TextProbe.TextAt(Entry) : default;

        private uint FirstNumber => *(uint*)(Entry + PathTable.FirstNumber);

        /// <summary>Adds the stretches of a section. `path` and `run` are the first entries not yet used.</summary>
        public static void List(Image image, Section section, ref nint path, ref nint run, List<PathStretch> stretches)
        {
            for (nint at = section.Start; at != section.End;)
            {
                nint nextRun = run == image.Runs.End ? 0 : Raw.Target(run + PathTable.Pointer);
                bool isRun = nextRun == at;
                int count = isRun
                    ? *(int*)(run + PathTable.Count)
                    : (int)((section.Holds(nextRun) ? nextRun : section.End) - at) / section.Stride;
                stretches.Add(new PathStretch(new Rows(at, section.Stride, count), isRun ? run : path, isRun));
                if (isRun) run += PathTable.RunSize;
                else path += count * PathTable.PathSize;
                at += count * section.Stride;
            }
        }

        /// <summary>What follows the prefix in an object's path. A number is spelled in `digits`.</summary>
        public ReadOnlySpan<byte> Rest(StructInfo type, int row, Span<byte> digits)
        {
            if (!IsRun) return TextProbe.TextAt(Entry + row * PathTable.PathSize);
            (ulong number, bool isNegative) = (FirstNumber + (ulong)row, false);
            if (FollowsKey)
            {
                FieldInfo key = type.Key.Fields[0];
                if (key.Type.IsText) return TextProbe.TextAt(Objects[row] + key.Offset);
                Numbers.TryLoad(key.Type, Objects[row] + key.Offset, out number, out isNegative);
                if (isNegative) number = 0 - number;
            }
            int start = digits.Length;
            do digits[--start] = (byte)('0' + number % 10);
            while ((number /= 10) != 0);
            if (isNegative) digits[--start] = (byte)'-';
            return digits.Slice(start);
        }
    }
}
