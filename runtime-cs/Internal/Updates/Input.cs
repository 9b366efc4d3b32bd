namespace Polyglot.Runtime.Internal
{
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>An objects section of a package that is repacked, and where its objects go.</summary>
    internal sealed class Placement
    {
        public Input Input;
        public Section Section;
        public StructInfo Stored;

        /// <summary>Null if its objects are left out.</summary>
        public StructInfo Becomes;

        /// <summary>The position of its first object in the output's section.</summary>
        public int FirstRow;
        public GrowingPart Part;

        /// <summary>The paths of its objects, in order.</summary>
        public readonly List<PathStretch> Paths = new List<PathStretch>();

        /// <summary>Where one of its objects lies in the output.</summary>
        [MethodImpl(Raw.Inline)]
        public nint Moved(nint at) => Part.Start + (FirstRow + Section.RowOf(at)) * (int)Part.Stride;
    }

    /// <summary>A package that is repacked.</summary>
    internal sealed unsafe class Input
    {
        public readonly Image Image;
        public readonly Matching Matching;

        /// <summary>For each objects section.</summary>
        public readonly Placement[] Placements;

        /// <summary>For each import, its object; the default if the reader does not know the import's struct.</summary>
        public readonly (Placement Holder, nint At)[] Imports;

        /// <summary>For each resource, its position among the output's, or -1.</summary>
        public readonly int[] Resources;

        /// <summary>How far the copy of its text section lies from the original.</summary>
        public nint TextShift;

        public Input(Image image, Matching matching)
        {
            Image = image;
            Matching = matching;
            Imports = new (Placement, nint)[image.Imports.Count];
            Resources = new int[image.Resources.Count];
            Placements = new Placement[image.ObjectSections];
            nint path = image.Paths.Start, run = image.Runs.Start;
            for (int i = 0; i < Placements.Length; i++)
            {
                Section section = image.Sections[i];
                Placements[i] = new Placement
                {
                    Input = this,
                    Section = section,
                    Stored = image.Schema.Structs[section.Id],
                    Becomes = matching.Becomes[section.Id],
                };
                PathStretch.List(image, section, ref path, ref run, Placements[i].Paths);
            }
        }

        /// <summary>Aims text spans at the copies of their text.</summary>
        [MethodImpl(Checker.Hot)]
        public void MoveTexts(Rows from, Rows to)
        {
            nint shift = TextShift;
            for (int i = 0; i < from.Count; i++)
            {
                nint span = from[i];
                Output.Aim(to[i], span + *(int*)span + shift, *(int*)(span + 4));
            }
        }

        /// <summary>The section with the object at an address, or with the one that an import there names.</summary>
        public Placement Holder(ref nint at, StructInfo type)
        {
            Section imports = Image.Imports;
            if (imports.Holds(at))
            {
                Placement holder;
                (holder, at) = Imports[(at - imports.Start) / imports.Stride];
                return holder;
            }
            Section section = Image.SectionAt(at, Image.SectionsBefore[type.Id], Image.SectionsBefore[type.LastId + 1]);
            return Placements[Image.SectionsBefore[section.Id]];
        }

        public static string TextAt(nint span) => System.Text.Encoding.UTF8.GetString(TextProbe.TextAt(span));
    }
}
