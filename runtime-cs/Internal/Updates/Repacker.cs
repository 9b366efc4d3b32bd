namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Diagnostics;
    using System.Runtime.CompilerServices;

    /// <summary>Links packages and converts them to a reader's schema. See docs/updates-format.md.</summary>
    /// <remarks>
    /// The result never leaves the process, so it is not made as small as the builder's: it has the inputs' whole text
    /// and all their resources, room to spare after its indexes, and no checksum.
    /// </remarks>
    internal sealed unsafe class Repacker
    {
        private readonly SchemaInfo _schema;
        private readonly Output _output;
        private readonly List<Input> _inputs = new List<Input>();

        /// <summary>The sections that are kept, in the order of the output.</summary>
        private readonly List<Placement> _placements = new List<Placement>();
        private readonly List<(Input Input, nint At)> _resources = new List<(Input, nint)>();

        /// <summary>The path of two resources that differ. It is reported only if all values convert.</summary>
        private string _clashingResource;

        /// <summary>For checked packages, dependencies first.</summary>
        public Repacker(List<StoredPackage> packages, SchemaInfo schema)
        {
            _schema = schema;
            _output = new Output(schema);
            var matchings = new Dictionary<SchemaInfo, Matching>();
            foreach (StoredPackage package in packages)
            {
                SchemaInfo stored = package.Image.Schema;
                if (!matchings.ContainsKey(stored)) matchings[stored] = new Matching(stored, schema);
                _inputs.Add(new Input(package.Image, matchings[stored]));
            }
        }

        public StoredPackage Repack()
        {
            Linker.Link(_inputs);
            OrderObjects();
            MergeResources();
            Pass();
            Storage storage = _output.Allocate();
            Pass();
            if (_clashingResource != null) throw Clash($"there are two different resources '{_clashingResource}'");
            var image = new Image(storage, _schema, trusted: true);
            BuildIndexes(image);
            Verify(image);
            return new StoredPackage(storage, image, _schema);
        }

        /// <summary>The harness defines the symbol, and so has each result checked as any package is.</summary>
        [Conditional("POLYGLOT_VERIFY_READS")]
        private static void Verify(Image image) => Checker.Check(image);

        private PackageException Clash(string fault) => _inputs.Count == 1
            ? ColumnConverter.Unconvertible(fault)
            : new PackageException(Reason.Dependency, "the packages cannot be linked: " + fault);

        private void OrderObjects()
        {
            var byStruct = new List<Placement>[_schema.Structs.Length];
            foreach (Input input in _inputs)
                foreach (Placement one in input.Placements)
                    if (one.Becomes != null) (byStruct[one.Becomes.Id] ??= new List<Placement>()).Add(one);
            foreach (List<Placement> same in byStruct)
                if (same != null) _placements.AddRange(same);
            if (_placements.Count > 0) return;
            foreach (Input input in _inputs)
                foreach (Placement one in input.Placements)
                    throw ColumnConverter.Unconvertible(
                        $"{one.Stored.Name}: the reader knows the type of none of its objects");
        }

        private void MergeResources()
        {
            var rows = new Dictionary<string, int> { [""] = -1 };
            foreach (Input input in _inputs)
            {
                // Should one package have a path twice, the last counts.
                for (int i = input.Resources.Length - 1, firstOwn = _resources.Count; i >= 0; i--)
                {
                    nint at = input.Image.Resources[i];
                    string path = Input.TextAt(at);
                    if (rows.TryAdd(path, _resources.Count)) _resources.Add((input, at));
                    int row = input.Resources[i] = rows[path];
                    if (row >= 0 && row < firstOwn && !BytesOf(at).SequenceEqual(BytesOf(_resources[row].At)))
                        _clashingResource ??= path;
                }
            }
        }

        private static ReadOnlySpan<byte> BytesOf(nint resource) => TextProbe.TextAt(resource + 8);

        /// <summary>Measures the output, or writes it.</summary>
        private void Pass()
        {
            foreach (Input input in _inputs)
            {
                Section text = input.Image.Text;
                Rows copy = _output.Take(_output.Text, text.Size);
                input.TextShift = copy.Start - text.Start;
                if (_output.IsWriting) new Rows(text.Start, 1, text.Size).CopyTo(copy, 1);
            }
            foreach ((Input input, nint at) in _resources)
            {
                Rows from = new Rows(at, 0, 1), to = _output.Take(_output.Resources, 1);
                Rows bytes = _output.Spans(to.At(8), from.At(12), 1);
                if (!_output.IsWriting) continue;
                input.MoveTexts(from, to);
                BytesOf(at).CopyTo(new Span<byte>((void*)bytes.Start, bytes.Count));
            }
            foreach (Placement one in _placements)
            {
                one.Part = _output.ObjectsOf(one.Becomes);
                one.FirstRow = one.Part.Used;
                var from = new Rows(one.Section.Start, one.Section.Stride, one.Section.Count);
                Rows to = _output.Take(one.Part, from.Count);
                new ColumnConverter(one.Input, _output).Records(one.Stored, one.Becomes, from, to);
                bool? keyStays = null;
                foreach (PathStretch stretch in one.Paths)
                {
                    if (!stretch.FollowsKey || (keyStays ??= one.Input.Matching.KeyStays(one.Stored, one.Becomes)))
                        KeepPaths(one, stretch);
                    else SpellOutPaths(one, stretch);
                }
            }
        }

        [MethodImpl(Checker.Hot)]
        private void KeepPaths(Placement placement, PathStretch stretch)
        {
            Rows to =
                stretch.IsRun ? _output.Take(_output.Runs, 1) : _output.Take(_output.Paths, stretch.Objects.Count);
            if (!_output.IsWriting) return;
            var from = new Rows(stretch.Entry, to.Stride, to.Count);
            placement.Input.MoveTexts(from, to);
            if (stretch.IsRun) from.At(PathTable.Count).CopyTo(to.At(PathTable.Count), 8);
            nint first = placement.Moved(stretch.Objects.Start);
            for (int i = 0; i < to.Count; i++)
                Output.Point(to[i] + PathTable.Pointer, first + i * placement.Becomes.Size);
        }

        private void SpellOutPaths(Placement placement, PathStretch run)
        {
            Rows to = _output.Take(_output.Paths, run.Objects.Count);
            Span<byte> digits = stackalloc byte[PathStretch.MaxDigits];
            for (int i = 0; i < to.Count; i++)
            {
                ReadOnlySpan<byte> rest = run.Rest(placement.Stored, i, digits);
                nint text = _output.AddText(run.Prefix, rest);
                if (!_output.IsWriting) continue;
                Output.Aim(to[i], text, run.Prefix.Length + rest.Length);
                Output.Point(to[i] + PathTable.Pointer, placement.Moved(run.Objects[i]));
            }
        }

        private void BuildIndexes(Image image)
        {
            if (BuildTable(image, image.Hashes[0]) is var path && path != 0)
                throw Clash($"two objects have the path '{Input.TextAt(path)}'");
            var sorter = new IndexSorter(image);
            var orders = StoredOrders();
            foreach (IndexInfo index in _schema.Indexes)
            {
                if (image.Sorted[index.Id] is Section section
                    && orders.TryGetValue((index.Struct, FieldNames(index)), out var stored)
                    && sorter.TryCarryOver(index, section, stored.Objects, stored.Order)) continue;
                bool isSound = index.IsHashed
                    ? BuildTable(image, image.Hashes[index.Id + 1]) == 0
                    : TryBuildSorted(image, index, sorter);
                if (isSound) continue;
                string fields = FieldNames(index);
                throw Clash($"{index.Struct.Name}.{fields}: two objects have the same value, which must be unique");
            }
        }

        /// <summary>The stored indexes over one section, by the struct that it becomes and their fields.</summary>
        private Dictionary<(StructInfo, string), (Placement Objects, Section Order)> StoredOrders()
        {
            var orders = new Dictionary<(StructInfo, string), (Placement, Section)>();
            foreach (Input input in _inputs)
                foreach (IndexInfo index in input.Image.Schema.Indexes)
                {
                    Image image = input.Image;
                    if (image.Sorted[index.Id] is null || image.ObjectsIn(index.Struct).Length != 1) continue;
                    Placement objects = input.Placements[image.SectionsBefore[index.Struct.Id]];
                    orders[(objects.Becomes, FieldNames(index))] = (objects, image.Sorted[index.Id]);
                }
            return orders;
        }

        private static string FieldNames(IndexInfo index) =>
            string.Join(", ", Array.ConvertAll(index.Fields, field => field.Name));

        /// <summary>Returns the address of a key that occurs twice, or 0.</summary>
        private static nint BuildTable(Image image, HashTable table)
        {
            if (table is null) return 0;
            var builder = new HashBuilder(image, table.Slots);
            builder.Write(table.Slots);
            builder.Write(table.Tags);
            return builder.FindRepeat();
        }

        /// <summary>False if a value that must be unique is not.</summary>
        private static bool TryBuildSorted(Image image, IndexInfo index, IndexSorter sorter)
        {
            if (image.Sorted[index.Id] is not Section section) return true;
            sorter.Sort(index);
            // Objects that lie in order are their own index, which is quicker to search.
            if (sorter.WasInOrder && sorter.Count == section.Count && image.ObjectsIn(index.Struct).Length == 1)
                image.Sorted[index.Id] = null;
            else
            {
                (section.Count, section.Size) = (sorter.Count, sorter.Count * section.Stride);
                sorter.Write(section);
            }
            return !(index.IsUnique && sorter.HasRepeat());
        }
    }
}
