namespace Polyglot.Runtime.Internal
{
    using System.Collections.Generic;

    internal enum SlotKind : byte { Tag, Bool, Enum, Subtype, Text, Pointer, File, Span }

    /// <summary>A place in an element that cannot hold just any bytes.</summary>
    internal readonly struct Slot
    {
        public readonly SlotKind Kind;
        public readonly int Offset;
        public readonly TypeInfo Type;

        public Slot(SlotKind kind, int offset, TypeInfo type)
        {
            Kind = kind;
            Offset = offset;
            Type = type;
        }
    }

    /// <summary>Flattens the element of a section into its slots, in order of offset.</summary>
    internal static class Slots
    {
        public static Slot[] OfObject(StructInfo type) =>
            Of(null, new TypeInfo { Code = Code.Struct, Struct = type }, 0);

        /// <summary>For the elements of the pool that a span of this type refers to.</summary>
        public static Slot[] OfPool(TypeInfo span) => Of(span.Key, span.Item, span.ItemOffset);

        /// <summary>A resource is a path and bytes, and bytes are laid out as a bigint is.</summary>
        public static Slot[] OfResource() =>
            Of(SchemaLayout.Simple[(int)Code.String], SchemaLayout.Simple[(int)Code.BigInt], 8);

        /// <summary>The type of the span at an offset, or null if there is none.</summary>
        public static TypeInfo SpanAt(Slot[] slots, uint offset)
        {
            for (int low = 0, high = slots.Length; low < high;)
            {
                int middle = (low + high) / 2;
                if (slots[middle].Offset == offset)
                    return slots[middle].Kind == SlotKind.Span ? slots[middle].Type : null;
                if (slots[middle].Offset < offset) low = middle + 1;
                else high = middle;
            }
            return null;
        }

        private static Slot[] Of(TypeInfo key, TypeInfo item, int itemOffset)
        {
            var slots = new List<Slot>();
            if (key != null) Add(slots, key, 0);
            if (item != null) Add(slots, item, itemOffset);
            slots.Sort((a, b) => a.Offset - b.Offset);
            return slots.ToArray();
        }

        private static void Add(List<Slot> slots, TypeInfo type, int offset)
        {
            switch (type.Code)
            {
                case Code.Bool: slots.Add(new Slot(SlotKind.Bool, offset, type)); break;
                case Code.Enum: slots.Add(new Slot(SlotKind.Enum, offset, type)); break;
                case Code.Subtype: slots.Add(new Slot(SlotKind.Subtype, offset, type)); break;
                case Code.File: slots.Add(new Slot(SlotKind.File, offset, type)); break;
                case Code.Pointer or Code.NonNullPointer: slots.Add(new Slot(SlotKind.Pointer, offset, type)); break;
                case var _ when type.IsText: slots.Add(new Slot(SlotKind.Text, offset, type)); break;
                case var _ when type.ElementSize > 0: slots.Add(new Slot(SlotKind.Span, offset, type)); break;
                case Code.Optional:
                    Add(slots, type.Item, offset);
                    slots.Add(new Slot(SlotKind.Bool, offset + type.Item.Size, type));
                    break;
                case Code.Struct:
                    if (type.Struct.Tagged) slots.Add(new Slot(SlotKind.Tag, offset, type));
                    foreach (FieldInfo field in type.Struct.Fields) Add(slots, field.Type, offset + field.Offset);
                    break;
                case Code.FixedArray:
                    int first = slots.Count;
                    Add(slots, type.Item, offset);
                    for (int i = first, each = slots.Count - first; slots.Count - first < each * type.Length; i++)
                        slots.Add(new Slot(slots[i].Kind, slots[i].Offset + type.Item.Size, slots[i].Type));
                    break;
            }
        }
    }
}
