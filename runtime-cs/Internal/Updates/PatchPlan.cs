namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Buffers.Binary;
    using System.Collections.Generic;

    /// <summary>Elements that follow one another in the base, or in the patch.</summary>
    internal readonly struct Piece
    {
        public readonly bool IsCopy;
        public readonly int Position;
        public readonly int Size;

        public Piece(bool isCopy, int position, int size)
        {
            IsCopy = isCopy;
            Position = position;
            Size = size;
        }
    }

    /// <summary>One section of a patch's result.</summary>
    internal sealed class Recipe : Part
    {
        /// <summary>Null for an index section that the reader builds.</summary>
        public Piece[] Pieces;
    }

    /// <summary>What a patch spells out, checked against the directory of its base.</summary>
    internal sealed class PatchPlan : NumberReader
    {
        private const ulong Magic = 0x1A0A0D504C475089;
        private const int HeaderSize = 40, Whole = 0, Built = 2;

        public readonly List<Recipe> Recipes = new List<Recipe>();

        /// <summary>Each is a gap, and the bytes that follow it.</summary>
        public readonly List<(int Gap, Piece Bytes)> Fixes = new List<(int, Piece)>();

        /// <summary>Empty if it is the base's.</summary>
        public readonly byte[] Schema;
        public readonly ulong ResultChecksum;
        private readonly Image _base;

        public PatchPlan(byte[] patch, Image source) : base(patch, HeaderSize)
        {
            _base = source;
            CheckHeader();
            ResultChecksum = Header(32);
            Schema = Bytes().ToArray();
            var taken = new bool[source.Sections.Length];
            for (int steps = Count(); steps > 0; steps--)
            {
                int step = Below(Built + 1);
                if (step == Whole) ReadWhole(taken);
                else Recipes.Add(ReadRecipe(step == Built));
            }
            for (int fixes = Count(); fixes > 0; fixes--) Fixes.Add((Below(Storage.MaxLength), Literal(Number())));
            Finish();
        }

        public static PackageException Refusal(string fault) => new PackageException(Reason.Patch, fault);

        public static void Need(bool condition, string fault)
        {
            if (!condition) throw Refusal(fault);
        }

        protected override PackageException Malformed(string fault) => Refusal("it " + fault);

        private ulong Header(int position) => BinaryPrimitives.ReadUInt64LittleEndian(Source.AsSpan(position));

        private unsafe void CheckHeader()
        {
            Need(Source.Length >= HeaderSize && Header(0) == Magic, "it is not a Polyglot patch");
            (uint version, uint size) = ((uint)Header(16), (uint)Header(20));
            if (version != Image.Version)
                throw Refusal($"it has format version {version}, and this reader knows {Image.Version}");
            if (size != Source.Length) throw Refusal($"it should have {size} bytes, and has {Source.Length}");
            fixed (byte* start = Source)
                Need(Image.ChecksumOf((nint)start, Source.Length) == Header(8), "its checksum is wrong");
            if (Header(24) != _base.Checksum)
                throw Refusal($"it was made for the package {Header(24):x16}, and this one is {_base.Checksum:x16}");
        }

        private void ReadWhole(bool[] taken)
        {
            int number = Below(taken.Length + 1);
            for (int end = number + Below(taken.Length - number + 1); number < end; number++)
            {
                Need(!taken[number], "it takes a section twice");
                taken[number] = true;
                Section section = _base.Sections[number];
                Recipes.Add(new Recipe
                {
                    Kind = section.Kind,
                    Id = section.Id,
                    Slot = section.Slot,
                    Count = (uint)section.Count,
                    Stride = (uint)section.Stride,
                    Pieces = section.Count == 0 ? Array.Empty<Piece>() : new[] { Copy(section, 0, section.Count) },
                });
            }
        }

        private Recipe ReadRecipe(bool isBuilt)
        {
            uint Next() => (uint)AtMost(uint.MaxValue);
            var recipe =
                new Recipe { Kind = (SectionKind)Next(), Id = Next(), Slot = Next(), Count = Next(), Stride = Next() };
            Need(recipe.Stride > 0, "an element has no size");
            if (!isBuilt) recipe.Pieces = ReadPieces(recipe.Count, recipe.Stride);
            else
                Need(
                    recipe.Kind is SectionKind.Sorted or SectionKind.HashSlots or SectionKind.HashTags,
                    "it builds a section that is no index");
            return recipe;
        }

        private Piece[] ReadPieces(ulong left, uint stride)
        {
            ulong number = Number();
            Section source = number < (ulong)_base.Sections.Length ? _base.Sections[number] : Section.Missing;
            var pieces = new Piece[Count()];
            for (int i = 0; i < pieces.Length; i++)
            {
                ulong code = Number(), count = code / 2;
                Need(count > 0 && count <= left, "a piece does not fit its section");
                left -= count;
                if (code % 2 == 0)
                {
                    pieces[i] = Literal(count * stride);
                    continue;
                }
                ulong first = AtMost(uint.MaxValue);
                bool fits = source.Stride == stride && first + count <= (ulong)source.Count;
                Need(fits, "a piece does not fit its source");
                pieces[i] = Copy(source, (int)first, (int)count);
            }
            Need(left == 0, "a section's pieces do not fill it");
            return pieces;
        }

        private Piece Literal(ulong size) => new Piece(false, Skip(size), (int)size);

        private Piece Copy(Section source, int first, int count) =>
            new Piece(true, (int)(source[first] - _base.Start), count * source.Stride);
    }
}
