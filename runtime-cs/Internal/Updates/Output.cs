namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>A section whose elements are handed out in order: once to count them, and again to fill them.</summary>
    internal sealed class GrowingPart : Part
    {
        public readonly SortedDictionary<int, GrowingPart> Pools = new SortedDictionary<int, GrowingPart>();
        public int Depth;
        public int Used;

        public GrowingPart(SectionKind kind, int stride, int id = 0, int slot = 0)
        {
            (Kind, Stride, Id, Slot) = (kind, (uint)stride, (uint)id, (uint)slot);
        }
    }

    /// <summary>The package that a repacker makes.</summary>
    /// <remarks>
    /// The repacker goes over its input twice and asks for the same room each time. The first time only measures, so
    /// the size is known and checked before anything is allocated, and each value is written straight to its place.
    /// </remarks>
    internal sealed unsafe class Output
    {
        public readonly GrowingPart Resources = new GrowingPart(SectionKind.Resources, 16);
        public readonly GrowingPart Paths = new GrowingPart(SectionKind.Paths, PathTable.PathSize);
        public readonly GrowingPart Runs = new GrowingPart(SectionKind.Runs, PathTable.RunSize);
        public readonly GrowingPart Text = new GrowingPart(SectionKind.Text, 1);

        private readonly SchemaInfo _schema;
        private readonly GrowingPart[] _objects;
        private readonly Dictionary<byte[], nint> _constants = new Dictionary<byte[], nint>();
        private long _size;

        public Output(SchemaInfo schema)
        {
            _schema = schema;
            _objects = Array.ConvertAll(schema.Structs, one => new GrowingPart(SectionKind.Objects, one.Size, one.Id));
        }

        public bool IsWriting { get; private set; }

        public GrowingPart ObjectsOf(StructInfo type) => _objects[type.Id];

        /// <summary>The next elements of a section.</summary>
        public Rows Take(GrowingPart part, long count)
        {
            if (!IsWriting)
            {
                if (count > Storage.MaxLength || (_size += count * part.Stride) > Storage.MaxLength)
                    throw Part.TooLarge();
                part.Count += (uint)count;
            }
            var rows = new Rows(part.Start + part.Used * (int)part.Stride, (int)part.Stride, (int)count, part);
            part.Used += (int)count;
            return rows;
        }

        /// <summary>Makes spans of these lengths, each an i32, and returns all their elements.</summary>
        [MethodImpl(Checker.Hot)]
        public Rows Spans(Rows spans, Rows lengths, int elementSize)
        {
            long total = 0;
            for (int i = 0; i < spans.Count; i++) total += *(int*)lengths[i];
            if (total == 0) return default;
            Rows elements = Take(PoolOf(spans, elementSize), total);
            if (!IsWriting) return elements;
            nint next = elements.Start;
            for (int i = 0; i < spans.Count; i++)
            {
                int length = *(int*)lengths[i];
                Aim(spans[i], next, length);
                next += length * elementSize;
            }
            return elements;
        }

        /// <summary>Makes spans of one length, and returns all their elements.</summary>
        public Rows Spans(Rows spans, int length, int elementSize) =>
            Spans(spans, new Rows((nint)(&length), 0, spans.Count), elementSize);

        /// <summary>Stores text that the inputs do not hold, in two parts, and returns its address.</summary>
        public nint AddText(ReadOnlySpan<byte> start, ReadOnlySpan<byte> rest = default)
        {
            nint at = Take(Text, 1L + start.Length + rest.Length).Start;
            if (!IsWriting) return at;
            start.CopyTo(new Span<byte>((void*)at, start.Length));
            rest.CopyTo(new Span<byte>((void*)(at + start.Length), rest.Length));
            return at;
        }

        /// <summary>Gives each value one text, which is stored once.</summary>
        public void FillText(Rows spans, byte[] text)
        {
            if (!_constants.TryGetValue(text, out nint at)) at = _constants[text] = AddText(text);
            for (int i = 0; IsWriting && i < spans.Count; i++) Aim(spans[i], at, text.Length);
        }

        [MethodImpl(Raw.Inline)]
        public static void Aim(nint span, nint first, int length)
        {
            *(int*)span = (int)(first - span) & -length >> 31;
            *(int*)(span + 4) = length;
        }

        [MethodImpl(Raw.Inline)]
        public static void Point(nint pointer, nint target) => *(int*)pointer = (int)(target - pointer - 1);

        /// <summary>Ends the measuring. Each index gets the most room that it can need.</summary>
        public Storage Allocate()
        {
            var content = new List<GrowingPart>(_objects) { Resources, Paths, Runs };
            content.RemoveAll(part => part.Count == 0);
            for (int owner = 0; owner < content.Count; owner++)
            {
                foreach (GrowingPart pool in content[owner].Pools.Values)
                {
                    pool.Id = (uint)owner;
                    content.Add(pool);
                }
            }
            content.AddRange(IndexParts());
            if (Text.Count > 0) content.Add(Text);
            Storage storage = Part.LayOut(_schema.Encoded, content, Storage.MaxLength);
            foreach (GrowingPart part in content) part.Used = 0;
            _constants.Clear();
            IsWriting = true;
            return storage;
        }

        private GrowingPart PoolOf(Rows spans, int elementSize)
        {
            GrowingPart owner = spans.Part;
            if (owner.Pools.TryGetValue(spans.Offset, out GrowingPart pool)) return pool;
            if (owner.Depth == Image.MaxPoolDepth)
                throw new PackageException(Reason.Size, $"arrays would be nested more than {owner.Depth} deep");
            return owner.Pools[spans.Offset] =
                new GrowingPart(SectionKind.Pool, elementSize, 0, spans.Offset) { Depth = owner.Depth + 1 };
        }

        private List<GrowingPart> IndexParts()
        {
            var before = new int[_objects.Length + 1];
            for (int id = 0; id < _objects.Length; id++) before[id + 1] = before[id] + (int)_objects[id].Count;
            var parts = new List<GrowingPart>();
            AddTable(0, (int)Paths.Count);
            foreach (IndexInfo index in _schema.Indexes)
            {
                int count = before[index.Struct.LastId + 1] - before[index.Struct.Id];
                if (index.IsHashed) AddTable(index.Id + 1, count);
                else if (count > 0) parts.Add(new GrowingPart(SectionKind.Sorted, 4, index.Id) { Count = (uint)count });
            }
            parts.Sort((a, b) => a.Kind != b.Kind ? a.Kind.CompareTo(b.Kind) : a.Id.CompareTo(b.Id));
            return parts;

            void AddTable(int id, int keys)
            {
                if (keys == 0) return;
                int buckets = HashBuilder.BucketsFor(keys);
                var most = (uint)(buckets + keys + HashTable.Tail);
                parts.Add(new GrowingPart(SectionKind.HashSlots, 4, id, buckets) { Count = most });
                parts.Add(new GrowingPart(SectionKind.HashTags, 1, id, buckets) { Count = most });
            }
        }
    }
}
