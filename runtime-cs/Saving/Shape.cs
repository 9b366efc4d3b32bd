namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>The type of a value in an object: what the schema says of it, and how C# holds it.</summary>
    internal sealed class Shape
    {
        private static readonly Maker[] Simple =
        {
            Maker.Plain<bool>(), Maker.Plain<sbyte>(), Maker.Plain<short>(), Maker.Plain<int>(), Maker.Plain<long>(),
            Maker.Plain<byte>(), Maker.Plain<ushort>(), Maker.Plain<uint>(), Maker.Plain<ulong>(),
            Maker.Plain<float>(), Maker.Plain<double>(), Maker.Plain<Fixed>(), null, null, null, null, null,
            Maker.Plain<Vec2>(), Maker.Plain<Vec3>(), Maker.Plain<Vec4>(), Maker.Plain<IVec2>(), Maker.Plain<IVec3>(),
            Maker.Plain<Quat>(), Maker.Plain<Rgba>(), null, null, null,
        };

        public readonly TypeInfo Type;
        public readonly Shape Key;
        public readonly Shape Item;
        public readonly TypeDescription Class;
        public readonly EnumNames Members;
        public readonly Maker Maker;

        /// <summary>As the schema spells it, but a pointer is just its target.</summary>
        public readonly string Text;

        public Shape(Catalog catalog, TypeInfo type)
        {
            Type = type;
            if (type.Key != null) Key = new Shape(catalog, type.Key);
            if (type.Item != null) Item = new Shape(catalog, type.Item);
            if (type.Struct != null) Class = catalog.Types[type.Struct.Id];
            if (type.Enum != null) Members = catalog.Enums[type.Enum];
            Text = type.ToString().Replace("ptr! ", "").Replace("ptr ", "");
            if (Code < Code.Enum) Maker = Simple[(int)Code];
            else if (Code is Code.Enum or Code.Subtype or Code.Array or Code.FixedArray or Code.Map)
                Maker = catalog.MakerOf(Code == Code.Subtype ? "" : Text);
        }

        public Code Code => Type.Code;

        /// <summary>Null unless it is a number, an enum, a vector or a `type`.</summary>
        public Boxing Boxing => Maker?.Boxing;

        public bool IsVector => Code >= Code.Vec2 && Code <= Code.Color;

        /// <summary>Of an integer or an enum.</summary>
        public int Size => (Type.Enum?.Integer ?? Type).Size;

        /// <summary>Whether its C# form can be changed in place.</summary>
        public bool IsMutable => Code == Code.Optional
            ? Item.IsMutable
            : Code is Code.Curve or Code.File or Code.Struct or Code.Array or Code.FixedArray or Code.Map;

        /// <summary>Whether the bits of a plain value are one of this type's.</summary>
        public bool Admits(ulong bits) => Code switch
        {
            Code.Enum => Members.Has(bits),
            Code.Subtype => bits >= (ulong)Class.Struct.Id && bits <= (ulong)Class.Struct.LastId,
            _ => true,
        };

        /// <summary>An integer's bits as its value.</summary>
        public Document Integer(ulong bits) => Type.Order == KeyOrder.Signed
            ? Document.Signed((long)(bits << 64 - 8 * Size) >> 64 - 8 * Size)
            : Document.Unsigned(bits);

        /// <summary>An integer as this type, or null if it does not fit.</summary>
        public object Narrow(Document integer)
        {
            ulong bits = integer.Bits & ulong.MaxValue >> 64 - 8 * Size;
            return Integer(bits).IsSame(integer) ? Boxing.Box(bits) : null;
        }
    }

    /// <summary>Finds things by name or alias, without ASCII case and `_`.</summary>
    internal sealed class NameTable<T> where T : class
    {
        private readonly Dictionary<string, T> _named = new Dictionary<string, T>();

        public NameTable(IReadOnlyList<T> all, Func<T, Declaration> declared)
        {
            foreach (T one in all) _named[declared(one).Name] = _named[Folded(declared(one).Name)] = one;
            foreach (T one in all)
                foreach (string alias in declared(one).Names) _named.TryAdd(Folded(alias), one);
        }

        public T Find(string name) =>
            _named.TryGetValue(name, out T found) || _named.TryGetValue(Folded(name), out found) ? found : null;

        private static string Folded(string name)
        {
            char[] units = name.Replace("_", "").ToCharArray();
            for (int i = 0; i < units.Length; i++) units[i] = (char)TextKey.Fold(units[i]);
            return new string(units);
        }
    }

    /// <summary>Goes between the values of an enum or flags and their members' names.</summary>
    internal sealed class EnumNames
    {
        private readonly EnumInfo _enum;
        private readonly NameTable<MemberInfo> _byName;
        private readonly Dictionary<ulong, string> _byValue = new Dictionary<ulong, string>();

        public EnumNames(EnumInfo declared)
        {
            _enum = declared;
            _byName = new NameTable<MemberInfo>(declared.Members, member => member);
            foreach (MemberInfo member in declared.Members) _byValue.TryAdd(member.Value, member.Name);
        }

        public bool IsFlags => _enum.IsFlags;

        public bool Has(ulong value) => IsFlags ? (value & ~_enum.Mask) == 0 : _byValue.ContainsKey(value);

        public string NameOf(ulong value) => _byValue[value];

        public ulong? ValueOf(string name) => (_byName.Find(name) ?? _enum.Fallback)?.Value;

        /// <summary>The members of flags, and then any bits left.</summary>
        public List<Document> Parts(ulong value)
        {
            var parts = new List<Document>();
            ulong left = value;
            foreach (MemberInfo member in _enum.Members)
            {
                if ((member.Value & ~value) != 0 || (member.Value & left) == 0) continue;
                parts.Add(Document.Symbol(member.Name));
                left &= ~member.Value;
            }
            if (left != 0) parts.Add(Document.Unsigned(left));
            return parts;
        }

        /// <summary>The reverse of `Parts`; null if one is neither a member nor some of their bits.</summary>
        public ulong? Join(List<Document> parts)
        {
            ulong? value = 0;
            foreach (Document part in parts)
            {
                if (part.Text != null) value |= ValueOf(part.Text);
                else if (part.Kind == DocumentKind.Unsigned && Has(part.Bits)) value |= part.Bits;
                else return null;
            }
            return value;
        }
    }
}
