namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>Finds the object that each import names.</summary>
    /// <remarks>
    /// Every path is looked up among the sorted imports, and not the other way round, so the time does not depend on
    /// how many runs there are, nor on indexes that opening does not confirm.
    /// </remarks>
    internal sealed unsafe class Linker
    {
        /// <summary>In order of path, each path once.</summary>
        private readonly List<Wanted> _wanted = new List<Wanted>();

        private Linker(List<Input> inputs)
        {
            var imports = new List<nint>();
            foreach (Input input in inputs)
                for (int i = 0; i < input.Imports.Length; i++) imports.Add(input.Image.Imports[i]);
            imports.Sort(Compare);
            for (int i = 0; i < imports.Count; i++)
                if (i == 0 || Compare(imports[i - 1], imports[i]) != 0) _wanted.Add(new Wanted { Path = imports[i] });
        }

        public static void Link(List<Input> inputs)
        {
            var linker = new Linker(inputs);
            if (linker._wanted.Count == 0) return;
            foreach (Input input in inputs)
                foreach (Placement placement in input.Placements)
                    foreach (PathStretch stretch in placement.Paths) linker.Offer(placement, stretch);
            foreach (Input input in inputs)
                for (int i = 0; i < input.Imports.Length; i++) linker.Resolve(input, i);
        }

        private static int Compare(nint a, nint b) => TextProbe.TextAt(a).SequenceCompareTo(TextProbe.TextAt(b));

        private void Offer(Placement placement, PathStretch stretch)
        {
            ReadOnlySpan<byte> prefix = stretch.Prefix;
            int low = Bound(0, _wanted.Count, 0, prefix.Length, prefix, 0);
            int high = Bound(low, _wanted.Count, 0, prefix.Length, prefix, 1);
            Span<byte> digits = stackalloc byte[PathStretch.MaxDigits];
            for (int row = 0; low < high && row < stretch.Objects.Count; row++)
            {
                ReadOnlySpan<byte> rest = stretch.Rest(placement.Stored, row, digits);
                int found = Bound(low, high, prefix.Length, int.MaxValue, rest, 0);
                if (found < high && TextProbe.TextAt(_wanted[found].Path).Slice(prefix.Length).SequenceEqual(rest))
                    _wanted[found].Offer(placement, stretch.Objects[row]);
            }
        }

        /// <summary>The first path whose `length` bytes after `skip` compare as `least` or more.</summary>
        private int Bound(int low, int high, int skip, int length, ReadOnlySpan<byte> text, int least)
        {
            while (low < high)
            {
                int middle = (low + high) / 2;
                ReadOnlySpan<byte> path = TextProbe.TextAt(_wanted[middle].Path).Slice(skip);
                if (path.Slice(0, Math.Min(length, path.Length)).SequenceCompareTo(text) < least) low = middle + 1;
                else high = middle;
            }
            return low;
        }

        private void Resolve(Input input, int number)
        {
            nint import = input.Image.Imports[number];
            Wanted wanted = _wanted[Bound(0, _wanted.Count, 0, int.MaxValue, TextProbe.TextAt(import), 0)];
            (Placement holder, nint at) = wanted.First.Holder?.Input == input ? wanted.Second : wanted.First;
            StructInfo type = input.Matching.Becomes[*(int*)(import + Checker.ImportStruct)];
            if (holder != null && type is null) return;
            if (holder?.Becomes is null || !type.Covers(holder.Becomes))
            {
                string what = $"'{Input.TextAt(import)}' from the package '{Input.TextAt(import + 8)}'";
                throw new PackageException(
                    Reason.Dependency,
                    holder is null
                        ? $"the package needs {what}, and none of the dependencies given has it"
                        : $"{what} is no longer a {type.Name}");
            }
            input.Imports[number] = (holder, at);
        }

        /// <summary>A path, and its object in the first two packages that have it: one may be the importer.</summary>
        private sealed class Wanted
        {
            public nint Path;
            public (Placement Holder, nint At) First, Second;

            public void Offer(Placement holder, nint at)
            {
                if (First.Holder is null || First.Holder.Input == holder.Input) First = (holder, at);
                else if (Second.Holder is null || Second.Holder.Input == holder.Input) Second = (holder, at);
            }
        }
    }
}
