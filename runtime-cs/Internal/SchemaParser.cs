namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>Reads an embedded schema, and checks it so that nothing built on it can go out of bounds.</summary>
    internal sealed class SchemaParser : NumberReader
    {
        public const int MaxSize = 1 << 24;
        private const int MaxStructs = 65535, MaxFields = 1 << 20, MaxTypeDepth = 16, MaxIndexFields = 8;

        private readonly SchemaInfo _schema = new SchemaInfo();
        private int _fieldCount;

        public SchemaParser(byte[] bytes) : base(bytes, 0)
        {
        }

        public unsafe SchemaInfo Parse()
        {
            _schema.Encoded = Source;
            fixed (byte* start = Source) _schema.Fingerprint = XxHash64.Hash(start, Source.Length);
            _schema.Groups = Texts();
            _schema.Enums = new EnumInfo[Count()];
            _schema.Structs = new StructInfo[Math.Min(Count(), MaxStructs + 1)];
            _schema.Indexes = new IndexInfo[Count()];
            Need(_schema.Structs.Length <= MaxStructs, "has too many structs");
            for (int id = 0; id < _schema.Enums.Length; id++) _schema.Enums[id] = Enum();
            for (int id = 0; id < _schema.Structs.Length; id++)
                _schema.Structs[id] = new StructInfo { Id = id, LastId = id };
            foreach (StructInfo one in _schema.Structs) Struct(one);
            for (int id = 0; id < _schema.Indexes.Length; id++) _schema.Indexes[id] = Index(id);
            Finish();
            var names = new HashSet<string>();
            SchemaInfo.NeedDistinct(_schema.Enums, names);
            SchemaInfo.NeedDistinct(_schema.Structs, names);
            SchemaLayout.Complete(_schema);
            return _schema;
        }

        internal static void Need(bool condition, string fault)
        {
            if (!condition) throw Unsound(fault);
        }

        protected override PackageException Malformed(string fault) => Unsound(fault);

        private static PackageException Unsound(string fault) => PackageException.Damaged("its schema " + fault);

        private bool Flag() => Below(2) == 1;

        private void SkipDeprecated() => Flag();

        private string[] Texts()
        {
            var texts = new string[Count()];
            for (int i = 0; i < texts.Length; i++)
            {
                ReadOnlySpan<byte> text = Bytes();
                Need(!text.IsEmpty, "has an empty name");
                foreach (byte one in text) Need(one < 0x80, "has a name that is not ASCII");
                texts[i] = Encoding.UTF8.GetString(text);
            }
            return texts;
        }

        private string[] Names()
        {
            string[] names = Texts();
            Need(names.Length > 0, "lacks a name");
            return names;
        }

        private EnumInfo Enum()
        {
            var result = new EnumInfo { Names = Names(), Integer = SchemaLayout.Simple[Below((int)Code.Enum)] };
            result.IsFlags = Flag();
            int fallback = Below(int.MaxValue);
            result.Members = new MemberInfo[Count()];
            Need(result.Integer.IsInteger && result.Members.Length >= Math.Max(1, fallback), "has a malformed enum");
            var values = new HashSet<ulong>();
            for (int i = 0; i < result.Members.Length; i++)
            {
                var member = result.Members[i] = new MemberInfo { Names = Names(), Value = Number() };
                Need(
                    member.Value <= ulong.MaxValue >> 64 - 8 * result.Integer.Size,
                    "has a member that does not fit its enum");
                values.Add(member.Value);
                result.Mask |= member.Value;
            }
            SchemaInfo.NeedDistinct(result.Members, new HashSet<string>());
            result.Fallback = fallback == 0 ? null : result.Members[fallback - 1];
            values.CopyTo(result.Values = new ulong[values.Count]);
            Array.Sort(result.Values);
            return result;
        }

        private void Struct(StructInfo result)
        {
            result.Names = Names();
            int baseNumber = Below(result.Id + 1);
            result.Base = baseNumber == 0 ? null : _schema.Structs[baseNumber - 1];
            Need(
                result.Base is null || result.Base.LastId == result.Id - 1,
                "has a subtype that does not follow its base");
            int depth = 1;
            for (StructInfo ancestor = result.Base; ancestor != null; ancestor = ancestor.Base)
            {
                Need(++depth <= SchemaLayout.MaxStructDepth, "nests structs too deeply");
                ancestor.LastId = result.Id;
            }
            result.Tagged = Flag();
            SkipDeprecated();
            result.Size = Below(SchemaLayout.MaxValueSize + 1);
            result.Align = Below(9);
            Need(
                result.Align is 1 or 2 or 4 or 8 && result.Size > 0 && result.Size % result.Align == 0,
                "has a struct of unfit size");
            FieldInfo[] inherited = result.Base?.Fields ?? Array.Empty<FieldInfo>();
            int count = Count();
            _fieldCount += inherited.Length + count;
            Need(_fieldCount <= MaxFields, "has too many fields");
            result.OwnFields = new FieldInfo[count];
            for (int i = 0; i < count; i++)
            {
                var field = new FieldInfo { Names = Names(), Type = Type(0), Offset = Below(result.Size) };
                result.OwnFields[i] = field;
                SkipDeprecated();
                if (Flag()) field.Default = Bytes().ToArray();
            }
            result.Fields = new FieldInfo[inherited.Length + count];
            inherited.CopyTo(result.Fields, 0);
            result.OwnFields.CopyTo(result.Fields, inherited.Length);
        }

        private TypeInfo Type(int depth)
        {
            var code = (Code)Below((int)Code.Map + 1);
            if (code < Code.Enum) return SchemaLayout.Simple[(int)code];
            var type = new TypeInfo { Code = code };
            if (code == Code.Enum) type.Enum = _schema.Enums[Below(_schema.Enums.Length)];
            else if (code < Code.Array) type.Struct = _schema.Structs[Below(_schema.Structs.Length)];
            else
            {
                Need(depth < MaxTypeDepth, "nests a type too deeply");
                if (code == Code.FixedArray) type.Length = Below(SchemaLayout.MaxValueSize + 1);
                if (code == Code.Map) type.Key = Type(depth + 1);
                type.Item = Type(depth + 1);
            }
            return type;
        }

        private IndexInfo Index(int id)
        {
            StructInfo owner = _schema.Structs[Below(_schema.Structs.Length)];
            Need(id == 0 || _schema.Indexes[id - 1].Struct.Id <= owner.Id, "has indexes out of order");
            int kind = Below(3);
            var index = new IndexInfo { Id = id, Struct = owner, Fields = new FieldInfo[Below(MaxIndexFields + 1)] };
            Need(index.Fields.Length > 0, "has an index with no field");
            for (int i = 0; i < index.Fields.Length; i++)
            {
                TypeInfo type = (index.Fields[i] = owner.Fields[Below(owner.Fields.Length)]).Type;
                Code code = type.Code == Code.Optional ? type.Item.Code : type.Code;
                Need(
                    code <= Code.Name || code is Code.Asset or Code.Enum or Code.Subtype || type.IsPointer,
                    "indexes an unfit field");
            }
            index.IsUnique = kind < 2;
            index.IsHashed = index.IsUnique && index.Fields.Length == 1
                && index.Fields[0].Type.Code is Code.String or Code.Asset;
            if (kind == 0)
            {
                Need(owner.Key is null, "gives a struct two keys");
                for (int type = owner.Id; type <= owner.LastId; type++) _schema.Structs[type].Key = index;
            }
            return index;
        }
    }
}
