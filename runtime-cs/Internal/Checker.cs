namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using static PackageException;

    /// <summary>Checks every section of an image, so that no later read can fail or leave the bytes.</summary>
    internal sealed unsafe class Checker
    {
#if NET
        // A package is often opened once, so these loops cannot wait for tiered compilation.
        public const MethodImplOptions Hot = MethodImplOptions.AggressiveOptimization;
#else
        public const MethodImplOptions Hot = 0;
#endif

        /// <summary>Elements are checked slot by slot, in blocks that stay in the processor's cache.</summary>
        private const int BlockSize = 16 * 1024;

        /// <summary>Where an import holds its struct id.</summary>
        public const int ImportStruct = 16;

        private readonly Image _image;
        private long _textUsed;

        private Checker(Image image)
        {
            _image = image;
        }

        /// <summary>How many elements of a size make a block.</summary>
        public static int RowsInBlock(int stride) => Math.Max(1, BlockSize / stride);

        public static void Check(Image image)
        {
            CheckContent(image);
            CheckIndexes(image);
        }

        /// <summary>Checks everything but the indexes.</summary>
        public static void CheckContent(Image image)
        {
            var checker = new Checker(image);
            Need(Utf8Validation.IsValid((byte*)image.Text.Start, image.Text.Size), "its text is not UTF-8");
            // Pools are listed by owner and then by offset, which is the order in which their spans are met.
            int nextPool = Array.FindIndex(image.Sections, section => section.Kind == SectionKind.Pool);
            for (int i = 0; i < image.Sections.Length; i++)
                if (image.Sections[i].Slots != null) checker.Elements(i, ref nextPool);
            checker.Texts(new Column(image.Paths, 0));
            checker.Texts(new Column(image.Runs, 0));
            checker.Texts(new Column(image.Imports, 0));
            checker.Texts(new Column(image.Imports, 8));
            for (int i = 0; i < image.Imports.Count; i++)
                Need(
                    *(uint*)(image.Imports[i] + ImportStruct) < image.Schema.Structs.Length, "an import has no struct");
            for (int i = 0; i < image.Resources.Count; i++) Need(*(uint*)(image.Resources[i] + 4) != 0, "a resource has no path");
            // Comparing keys reads their text, so it waits until the amount of text is known to be bounded.
            Need(checker._textUsed <= (1 << 26) + 32L * image.Length, "its strings add up to too much text");
            foreach (Section section in image.Sections)
                foreach (Slot slot in section.Slots ?? Array.Empty<Slot>())
                    if (slot.Type.Code == Code.Map) KeyOrderIn(new Column(section, slot.Offset), slot.Type);
            PathTable.Check(image);
        }

        /// <summary>Checks the sorted indexes and the hash tables.</summary>
        public static void CheckIndexes(Image image) => new Checker(image).Indexes();

        private void Elements(int number, ref int nextPool)
        {
            Section[] sections = _image.Sections;
            Section section = sections[number];
            Slot[] slots = section.Slots;
            var pools = new Section[slots.Length];
            var covered = new int[slots.Length];
            for (int i = 0; i < slots.Length; i++)
            {
                Section next = (uint)nextPool < sections.Length ? sections[nextPool] : Section.Missing;
                bool isOwn = next.Kind == SectionKind.Pool && next.Id == number && next.Slot == slots[i].Offset;
                pools[i] = isOwn ? sections[nextPool++] : Section.Missing;
            }
            int step = RowsInBlock(section.Stride);
            for (int first = 0; first < section.Count; first += step)
            {
                int count = Math.Min(step, section.Count - first);
                for (int i = 0; i < slots.Length; i++)
                {
                    var column = new Column(section[first] + slots[i].Offset, section.Stride, count);
                    if (slots[i].Kind == SlotKind.Span) covered[i] = Spans(column, slots[i].Type, pools[i], covered[i]);
                    else Values(column, slots[i]);
                }
            }
            for (int i = 0; i < slots.Length; i++)
                Need(covered[i] == pools[i].Size, "a pool has elements that no array holds");
        }

        private void Values(Column column, Slot slot)
        {
            TypeInfo type = slot.Type;
            switch (slot.Kind)
            {
                case SlotKind.Tag:
                    Within(column, 2, (uint)type.Struct.Id, (uint)type.Struct.Id, "a type tag is wrong");
                    break;
                case SlotKind.Subtype:
                    Within(column, 2, (uint)type.Struct.Id, (uint)type.Struct.LastId, "a type is no fitting subtype");
                    break;
                case SlotKind.Bool: Within(column, 1, 0, 1, "a bool is neither 0 nor 1"); break;
                case SlotKind.Enum: Members(column, type.Enum); break;
                case SlotKind.Text: Texts(column); break;
                case SlotKind.File: Pointers(column, _image.Resources, true); break;
                case SlotKind.Pointer when _image.Imports.Count > 0: PointersOrImports(column, type); break;
                case SlotKind.Pointer: Pointers(column, type.Struct, type.Code == Code.Pointer); break;
            }
        }

        [MethodImpl(Hot)]
        private static void Within(Column column, int size, ulong least, ulong greatest, string fault)
        {
            for (nint at = column.Start, left = column.Count; left > 0; left--, at += column.Stride)
                if (Raw.Bits(at, size) - least > greatest - least) throw Damaged(fault);
        }

        [MethodImpl(Hot)]
        private static void Members(Column column, EnumInfo type)
        {
            const string fault = "an enum or flags value has no member";
            ulong[] values = type.Values;
            ulong least = values[0], greatest = values[values.Length - 1];
            int size = type.Integer.Size;
            if (!type.IsFlags && greatest - least == (ulong)values.Length - 1)
            {
                Within(column, size, least, greatest, fault);
                return;
            }
            for (nint at = column.Start, left = column.Count; left > 0; left--, at += column.Stride)
            {
                ulong value = Raw.Bits(at, size);
                if (type.IsFlags ? (value & ~type.Mask) != 0 : Array.BinarySearch(values, value) < 0)
                    throw Damaged(fault);
            }
        }

        [MethodImpl(Hot)]
        private void Texts(Column column)
        {
            byte* text = (byte*)_image.Text.Start;
            long size = _image.Text.Size, used = 0;
            for (nint at = column.Start, left = column.Count; left > 0; left--, at += column.Stride)
            {
                long offset = *(int*)at, length = *(uint*)(at + 4), first = (byte*)at - text + offset;
                bool isSound = length == 0
                    ? offset == 0
                    : first >= 0 && first + length < size && (text[first] & 0xC0) != 0x80 && text[first + length] == 0;
                if (!isSound) throw Damaged("a string is not where text is");
                used += length;
            }
            _textUsed += used;
        }

        /// <summary>Returns how many bytes of the pool are covered, these spans included.</summary>
        [MethodImpl(Hot)]
        private static int Spans(Column column, TypeInfo type, Section pool, long covered)
        {
            long most = type.Code == Code.Optional ? 1 : uint.MaxValue;
            for (nint at = column.Start, left = column.Count; left > 0; left--, at += column.Stride)
            {
                long offset = *(int*)at, count = *(uint*)(at + 4), expected = count == 0
                    ? 0
                    : pool.Start - at + covered;
                covered += count * pool.Stride;
                if (offset != expected || count > most || covered > pool.Size)
                    throw Damaged("an array is not where it belongs");
            }
            return (int)covered;
        }

        private void PointersOrImports(Column column, TypeInfo type)
        {
            Section imports = _image.Imports;
            for (nint at = column.Start, left = column.Count; left > 0; left--, at += column.Stride)
            {
                nint target = Raw.Target(at);
                if (!imports.Holds(target)) Pointers(new Column(at, 0, 1), type.Struct, type.Code == Code.Pointer);
                else if ((target - imports.Start) % imports.Stride != 0) throw BadPointer();
                else if (!_image.Schema.IsA(*(int*)(target + ImportStruct), type.Struct.Id)) throw BadPointer();
            }
        }

        /// <summary>Returns how many of the pointers are not null.</summary>
        [MethodImpl(Hot)]
        private int Pointers(Column column, StructInfo type, bool nullable)
        {
            int first = _image.SectionsBefore[type.Id], end = _image.SectionsBefore[type.LastId + 1], full = 0;
            if (end - first <= 1)
                return Pointers(column, first == end ? Section.Missing : _image.Sections[first], nullable);
            for (nint at = column.Start, left = column.Count; left > 0; left--, at += column.Stride)
            {
                if (*(int*)at == 0 && nullable) continue;
                nint target = Raw.Target(at);
                Section section = _image.SectionAt(target, first, end);
                if (*(int*)at == 0 || !section.Holds(target)) throw BadPointer();
                if ((uint)(target - section.Start) % (uint)section.Stride != 0) throw BadPointer();
                full++;
            }
            return full;
        }

        [MethodImpl(Hot)]
        private static int Pointers(Column column, Section targets, bool nullable)
        {
            // A 32-bit number is a multiple of the stride exactly if its product with this wraps to less than this.
            ulong inverse = ulong.MaxValue / (uint)targets.Stride + 1;
            int full = 0;
            for (nint at = column.Start, left = column.Count; left > 0; left--, at += column.Stride)
            {
                if (*(int*)at == 0 && nullable) continue;
                ulong offset = (nuint)(Raw.Target(at) - targets.Start);
                if (*(int*)at == 0 || offset >= (uint)targets.Size || offset * inverse > inverse - 1)
                    throw BadPointer();
                full++;
            }
            return full;
        }

        private static PackageException BadPointer() => Damaged("a pointer aims at nothing of its type");

        [MethodImpl(Hot)]
        private static void KeyOrderIn(Column maps, TypeInfo type)
        {
            KeyOrder order = type.Key.Order;
            (bool isText, int size, int stride) = (type.Key.IsText, type.Key.Size, type.ElementSize);
            ulong sign = IntegerProbe.SignBit(size, order);
            for (nint at = maps.Start, left = maps.Count; left > 0; left--, at += maps.Stride)
            {
                nint entry = at + *(int*)at;
                for (int count = *(int*)(at + 4); count > 1; count--, entry += stride)
                {
                    bool rises = isText
                        ? TextKey.Compare(
                            TextProbe.TextAt(entry), TextProbe.TextAt(entry + stride), order == KeyOrder.Folded) < 0
                        : (Raw.Bits(entry, size) ^ sign) < (Raw.Bits(entry + stride, size) ^ sign);
                    if (!rises) throw Damaged("a map's keys are out of order");
                }
            }
        }

        private void Indexes()
        {
            HashTable paths = _image.Hashes[0];
            if (paths != null)
                Tags(paths, Pointers(new Column(paths.Slots, 0), _image.Paths, true) == _image.Paths.Count);
            foreach (IndexInfo index in _image.Schema.Indexes)
            {
                if (_image.Sorted[index.Id] is Section sorted) Pointers(new Column(sorted, 0), index.Struct, false);
                if (_image.Hashes[index.Id + 1] is HashTable table)
                    Tags(
                        table,
                        Pointers(new Column(table.Slots, 0), index.Struct, true) == _image.CountOf(index.Struct));
            }
        }

        [MethodImpl(Hot)]
        private static void Tags(HashTable table, bool isSound)
        {
            var slots = (int*)table.Slots.Start;
            var tags = (byte*)table.Tags.Start;
            int count = table.Tags.Count;
            for (int i = 0; i < count; i++) isSound &= slots[i] == 0 == (tags[i] == 0);
            for (int i = count - HashTable.Tail; i < count; i++) isSound &= tags[i] == 0;
            Need(isSound, "a hash table's slots and tags do not fit what it covers");
        }

        /// <summary>One slot of neighbouring elements.</summary>
        private readonly struct Column
        {
            public readonly nint Start;
            public readonly int Stride;
            public readonly int Count;

            public Column(nint start, int stride, int count)
            {
                Start = start;
                Stride = stride;
                Count = count;
            }

            public Column(Section section, int offset) : this(section.Start + offset, section.Stride, section.Count)
            {
            }
        }
    }
}
