namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>Carries columns from one package to the output, exactly or not at all.</summary>
    /// <remarks>It recurses as deep as the reader's types and the output's pools are nested.</remarks>
    internal sealed unsafe class ColumnConverter
    {
        /// <summary>With fewer rows in a block, choosing how to convert each field would cost too much.</summary>
        private const int LeastBlock = 256;

        private static readonly byte[] JsonNull = { (byte)'n', (byte)'u', (byte)'l', (byte)'l' };

        private readonly Input _input;
        private readonly Output _output;

        /// <summary>What is being converted, for messages.</summary>
        private (StructInfo Struct, FieldInfo Field) _place;

        public ColumnConverter(Input input, Output output)
        {
            _input = input;
            _output = output;
        }

        public static PackageException Unconvertible(string fault) =>
            new PackageException(Reason.Schema, "the package has another schema and cannot be converted: " + fault);

        /// <summary>Goes field by field, through blocks of rows that stay in the processor's cache.</summary>
        public void Records(StructInfo old, StructInfo type, Rows from, Rows to)
        {
            FieldInfo[] matches = _input.Matching.Fields(old, type);
            var outer = _place;
            int step = from.IsEven && to.IsEven ? Math.Max(LeastBlock, Checker.RowsInBlock(type.Size)) : from.Count;
            for (int first = 0; first < from.Count; first += step)
            {
                int count = Math.Min(step, from.Count - first);
                Rows source = count < from.Count ? from.Slice(first, count) : from;
                Rows target = count < from.Count ? to.Slice(first, count) : to;
                if (type.Tagged && _output.IsWriting) target.Fill((ulong)type.Id, 2);
                for (int i = 0; i < matches.Length; i++)
                {
                    FieldInfo field = type.Fields[i], match = matches[i];
                    _place = (type, field);
                    if (match is null) Defaults(field.Type, field.Default, target.At(field.Offset));
                    else Values(match.Type, field.Type, source.At(match.Offset), target.At(field.Offset));
                }
            }
            _place = outer;
        }

        /// <summary>Whether the values have the same bytes in both types, and refer to nothing.</summary>
        private static bool IsSamePlain(TypeInfo old, TypeInfo type) => old.Code == type.Code && type.Code switch
        {
            <= Code.Fixed or (>= Code.Vec2 and <= Code.Color) => true,
            Code.FixedArray => old.Length == type.Length && IsSamePlain(old.Item, type.Item),
            Code.Optional => !type.IsBoxed && IsSamePlain(old.Item, type.Item),
            _ => false,
        };

        private PackageException Refusal(string fault) =>
            Unconvertible($"{_place.Struct.Name}.{_place.Field.Name}: {fault}");

        private void Values(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            if (from.Count == 0) return;
            if (IsSamePlain(old, type))
            {
                if (_output.IsWriting) from.CopyTo(to, type.Size);
            }
            else if (old.Code == Code.Optional || type.Code == Code.Optional) Optionals(old, type, from, to);
            else if (!_input.Matching.CanConvert(old, type))
                throw Refusal($"the package has {old}, which cannot be read as {type}");
            else if (type.Code == Code.Struct) Records(old.Struct, type.Struct, from, to);
            else if (type.Code == Code.FixedArray) FixedArrays(old, type, from, to);
            else if (type.Code == Code.BigInt && old.IsInteger) BigInts(old, from, to);
            else if (type.ElementSize > 0) Lists(old, type, from, to);
            else if (_output.IsWriting) Singles(old, type, from, to);
        }

        private void Singles(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            if (type.IsText) _input.MoveTexts(from, to);
            else if (type.IsPointer) Pointers(old.Struct, type, from, to);
            else if (type.Code == Code.Enum) Members(old, type, from, to);
            else if (type.Code == Code.Subtype) Subtypes(type.Struct, from, to);
            else if (type.Code == Code.File) Files(from, to);
            else if (!Numbers.TryConvert(old, type, from, to))
                throw Refusal($"a value of the package's {old} does not fit {type} exactly");
        }

        private void Optionals(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            // Until the writing starts, only pools matter.
            if (!_output.IsWriting && type.Code == Code.Optional && !type.IsBoxed && type.Item.ElementSize == 0) return;
            if (old.Code == Code.Optional)
            {
                ReadOnlySpan<int> present = Present(from.At(old.IsBoxed ? 4 : old.Item.Size));
                if (present.Length < from.Count)
                {
                    if (type.Code != Code.Optional) throw Refusal("a value is absent, and the field is not optional");
                    Defaults(type, null, to);
                    from = from.Pick(present);
                    to = to.Pick(present);
                }
                if (old.IsBoxed) from = from.Followed();
                old = old.Item;
            }
            if (type.Code == Code.Optional)
            {
                to = MarkPresent(type, to);
                type = type.Item;
            }
            Values(old, type, from, to);
        }

        /// <summary>The rows whose byte is not 0.</summary>
        [MethodImpl(Checker.Hot)]
        private static ReadOnlySpan<int> Present(Rows flags)
        {
            var rows = new int[flags.Count];
            int count = 0;
            for (int i = 0; i < rows.Length; i++)
            {
                rows[count] = i;
                count += *(byte*)flags[i];
            }
            return rows.AsSpan(0, count);
        }

        /// <summary>Returns where the items go.</summary>
        private Rows MarkPresent(TypeInfo optional, Rows to)
        {
            if (optional.IsBoxed) return _output.Spans(to, 1, optional.ElementSize);
            if (_output.IsWriting) to.At(optional.Item.Size).Fill(1, 1);
            return to;
        }

        private void FixedArrays(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            bool isSpan = old.Code == Code.Array;
            for (int i = 0; i < from.Count; i++)
                if ((isSpan ? *(int*)(from[i] + 4) : old.Length) != type.Length)
                    throw Refusal($"an array does not have the length of {type}");
            if (isSpan) from = from.Followed();
            // Arrays within the elements have a pool for each position, so each position is a column.
            for (int i = 0; i < type.Length; i++)
                Values(old.Item, type.Item, from.At(i * old.Item.Size), to.At(i * type.Item.Size));
        }

        private void Lists(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            Rows pool = old.Code == Code.FixedArray
                ? _output.Spans(to, old.Length, type.ElementSize)
                : _output.Spans(to, from.At(4), type.ElementSize);
            bool isPlain = type.Item is null || (type.Key is null && IsSamePlain(old.Item, type.Item));
            if (pool.Count == 0 || (isPlain && !_output.IsWriting)) return;
            Rows elements = from.Elements(old, pool.Count);
            if (isPlain)
            {
                elements.CopyTo(pool, type.ElementSize);
                return;
            }
            if (type.Code == Code.Map)
            {
                Values(old.Key, type.Key, elements, pool);
                if (_output.IsWriting && NewOrder(type.Key, to, pool) is int[] order)
                    Values(old.Key, type.Key, elements = elements.Pick(order), pool);
            }
            Values(old.Item, type.Item, elements.At(old.ItemOffset), pool.At(type.ItemOffset));
        }

        /// <summary>The order of entries that sorts each map by its converted keys; null if they are sorted.</summary>
        [MethodImpl(Checker.Hot)]
        private int[] NewOrder(TypeInfo key, Rows maps, Rows entries)
        {
            int[] order = null;
            for (int map = 0, first = 0, end; map < maps.Count; map++, first = end)
            {
                end = first + *(int*)(maps[map] + 4);
                int next = first + 1;
                while (next < end && Indexing.Compare(key, entries[next - 1], entries[next]) < 0) next++;
                if (next >= end) continue;
                if (order is null)
                {
                    order = new int[entries.Count];
                    for (int i = 0; i < order.Length; i++) order[i] = i * entries.Stride;
                }
                if (Indexing.SortDistinct(order, first, end - first, entries.Start, key) != 0)
                    throw Refusal("two keys of a map would become one");
            }
            for (int i = 0; i < order?.Length; i++) order[i] /= entries.Stride;
            return order;
        }

        private void BigInts(TypeInfo old, Rows from, Rows to)
        {
            byte* bytes = stackalloc byte[9];
            for (int i = 0; i < from.Count; i++)
            {
                int count = Numbers.ToBigInt(old, from[i], bytes);
                Constant(new Rows(to[i], 0, 1, to.Part, to.Offset), new ReadOnlySpan<byte>(bytes, count), 1);
            }
        }

        [MethodImpl(Checker.Hot)]
        private void Pointers(StructInfo old, TypeInfo type, Rows from, Rows to)
        {
            Placement holder = null;
            for (int i = 0; i < from.Count; i++)
            {
                if (*(int*)from[i] == 0)
                {
                    if (type.Code == Code.Pointer) continue;
                    throw Refusal("a pointer is null, which the field does not allow");
                }
                nint target = Raw.Target(from[i]);
                if (holder is null || !holder.Section.Holds(target))
                {
                    holder = _input.Holder(ref target, old);
                    if (holder?.Becomes is null || !type.Struct.Covers(holder.Becomes))
                        throw Refusal($"it points at an object that is no {type.Struct.Name} here");
                }
                Output.Point(to[i], holder.Moved(target));
            }
        }

        [MethodImpl(Checker.Hot)]
        private void Members(TypeInfo old, TypeInfo type, Rows from, Rows to)
        {
            MemberMatching members = _input.Matching.Members(old.Enum, type.Enum);
            for (int i = 0; i < from.Count; i++)
            {
                ulong value = Raw.Bits(from[i], old.Size);
                if (!members.TryConvert(value, out ulong result))
                    throw Refusal($"{type} has no member for {members.NameOf(value)}, and no fallback");
                Numbers.Store(to[i], type.Size, result);
            }
        }

        private void Subtypes(StructInfo baseType, Rows from, Rows to)
        {
            for (int i = 0; i < from.Count; i++)
            {
                ushort id = *(ushort*)from[i];
                StructInfo becomes = _input.Matching.Becomes[id];
                if (becomes is null || !baseType.Covers(becomes))
                    throw Refusal($"it names {_input.Image.Schema.NameOf(id)}, which is no {baseType.Name} here");
                *(ushort*)to[i] = (ushort)becomes.Id;
            }
        }

        private void Files(Rows from, Rows to)
        {
            Section resources = _input.Image.Resources;
            for (int i = 0; i < from.Count; i++)
            {
                if (*(int*)from[i] == 0) continue;
                int row = _input.Resources[(Raw.Target(from[i]) - resources.Start) / resources.Stride];
                if (row >= 0) Output.Point(to[i], _output.Resources.Start + row * resources.Stride);
            }
        }

        /// <summary>Gives each value a default, or with null its type's. The output starts out as zeros.</summary>
        private void Defaults(TypeInfo type, byte[] value, Rows to)
        {
            switch (type.Code)
            {
                case Code.NonNullPointer:
                    throw Refusal("the package lacks it, and a pointer that is never null has no default");
                case Code.Optional:
                    // An absent item must be valid all the same.
                    if (value != null) Defaults(type.Item, value, MarkPresent(type, to));
                    else if (type.Item.Code is Code.Enum or Code.Subtype) Defaults(type.Item, null, to);
                    break;
                case Code.Struct:
                    if (type.Struct.Tagged && _output.IsWriting) to.Fill((ulong)type.Struct.Id, 2);
                    foreach (FieldInfo field in type.Struct.Fields)
                        Defaults(field.Type, field.Default, to.At(field.Offset));
                    break;
                case Code.FixedArray when value is null || value.Length == 0:
                    for (int i = 0; i < type.Length; i++) Defaults(type.Item, null, to.At(i * type.Item.Size));
                    break;
                case var _ when type.IsText:
                    if (value != null || type.Code == Code.Json) _output.FillText(to, value ?? JsonNull);
                    break;
                case var _ when type.ElementSize > 0: Constant(to, value, type.ElementSize); break;
                case var _ when !_output.IsWriting: break;
                case var _ when value != null: to.Fill(value); break;
                case Code.Quat: to.At(12).Fill((uint)BitConverter.SingleToInt32Bits(1), 4); break;
                case Code.Subtype: to.Fill((ulong)type.Struct.Id, type.Size); break;
                case Code.Enum when !type.Enum.IsFlags && type.Enum.Values[0] != 0:
                    to.Fill(type.Enum.Members[0].Value, type.Size);
                    break;
            }
        }

        /// <summary>Gives each span these elements.</summary>
        private void Constant(Rows spans, ReadOnlySpan<byte> elements, int size)
        {
            if (elements.IsEmpty) return;
            Rows pool = _output.Spans(spans, elements.Length / size, size);
            if (_output.IsWriting) new Rows(pool.Start, elements.Length, spans.Count).Fill(elements);
        }
    }
}
