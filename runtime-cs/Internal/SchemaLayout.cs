namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using static SchemaParser;

    /// <summary>
    /// Works out the size of each type in a parsed schema, and checks that the fields fit their structs.
    /// </summary>
    internal static class SchemaLayout
    {
        public const int MaxValueSize = 1 << 20, MaxStructDepth = 32;
        private const int TagSize = 2;

        /// <summary>The types that take no argument, by code.</summary>
        public static readonly TypeInfo[] Simple = SimpleTypes();

        public static void Complete(SchemaInfo schema)
        {
            var depths = new int[schema.Structs.Length];
            var fieldNames = new HashSet<string>();
            StructInfo previous = null;
            foreach (StructInfo one in schema.Structs)
            {
                Depth(one, depths, 1);
                // Inherited names stay in the set, as hashing a long one again for each subtype could take hours.
                for (; previous != one.Base; previous = previous.Base)
                    foreach (FieldInfo field in previous.OwnFields) fieldNames.Remove(field.Name);
                SchemaInfo.NeedDistinct(one.OwnFields, fieldNames);
                previous = one;
                Need(one.Tagged || (one.Base is null && one.LastId == one.Id), "has a hierarchy with no tag");
                int end = one.Base?.Size ?? (one.Tagged ? TagSize : 0);
                int align = one.Base?.Align ?? end;
                var fields = (FieldInfo[])one.OwnFields.Clone();
                Array.Sort(fields, (a, b) => a.Offset - b.Offset);
                foreach (FieldInfo field in fields)
                {
                    Measure(field.Type);
                    Need(field.Offset >= end && field.Offset % field.Type.Align == 0, "misplaces a field");
                    end = field.Offset + field.Type.Size;
                    align = Math.Max(align, field.Type.Align);
                }
                Need(end <= one.Size && align <= one.Align, "has a struct that is too small for its fields");
            }
        }

        /// <summary>
        /// How many structs lie within one another here. One that embeds itself passes the limit too.
        /// </summary>
        private static int Depth(StructInfo one, int[] depths, int level)
        {
            Need(level <= MaxStructDepth, "nests structs too deeply");
            if (depths[one.Id] > 0) return depths[one.Id];
            int inner = one.Base is null ? 0 : Depth(one.Base, depths, level + 1);
            foreach (FieldInfo field in one.OwnFields)
            {
                TypeInfo type = field.Type;
                while (type.Code == Code.FixedArray) type = type.Item;
                if (type.Code == Code.Struct) inner = Math.Max(inner, Depth(type.Struct, depths, level + 1));
            }
            Need(inner < MaxStructDepth, "nests structs too deeply");
            return depths[one.Id] = inner + 1;
        }

        private static void Measure(TypeInfo type)
        {
            if (type.Code < Code.Enum) return;
            TypeInfo item = type.Item, key = type.Key;
            if (item != null) Measure(item);
            (long size, int align) = (8, 4);
            switch (type.Code)
            {
                case Code.Enum: size = align = type.Enum.Integer.Size; break;
                case Code.Struct: (size, align) = (type.Struct.Size, type.Struct.Align); break;
                case Code.Subtype: size = align = TagSize; break;
                case Code.Pointer or Code.NonNullPointer: size = 4; break;
                case Code.Array: type.ElementSize = item.Size; break;
                case Code.FixedArray: (size, align) = ((long)item.Size * type.Length, item.Align); break;
                case Code.Optional:
                    Need(
                        !item.IsPointer && item.Code is not (Code.Optional or Code.File),
                        "makes a type optional twice");
                    if (type.IsBoxed) type.ElementSize = item.Size;
                    else (size, align) = (item.Size + item.Align, item.Align);
                    break;
                case Code.Map:
                    Need(
                        key.IsInteger || key.Code is Code.Enum or Code.String or Code.Name,
                        "has a map with an unfit key");
                    Measure(key);
                    type.ItemOffset = AlignUp(key.Size, item.Align);
                    type.ElementSize = AlignUp(type.ItemOffset + item.Size, Math.Max(key.Align, item.Align));
                    break;
            }
            Need(size > 0 && size <= MaxValueSize, "has a value that is empty or too large");
            (type.Size, type.Align) = ((int)size, align);
        }

        private static int AlignUp(int offset, int align) => offset + align - 1 & -align;

        private static TypeInfo[] SimpleTypes()
        {
            int[] sizes = { 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 8, 8, 8, 8, 8, 8, 12, 16, 8, 12, 16, 16, 8, 8, 4 };
            var types = new TypeInfo[sizes.Length];
            for (int i = 0; i < sizes.Length; i++)
                types[i] =
                    new TypeInfo { Code = (Code)i, Size = sizes[i], Align = i <= (int)Code.Fixed ? sizes[i] : 4 };
            types[(int)Code.BigInt].ElementSize = 1;
            types[(int)Code.Curve].ElementSize = 16;
            return types;
        }
    }
}
