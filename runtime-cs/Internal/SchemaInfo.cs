namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>A type's code in the embedded schema.</summary>
    internal enum Code : byte
    {
        Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Fixed,
        String, Name, LocText, Asset, Json,
        Vec2, Vec3, Vec4, IVec2, IVec3, Quat, Color,
        BigInt, Curve, File,
        Enum, Struct, Subtype, Pointer, NonNullPointer,
        Array, FixedArray, Optional, Map,
    }

    /// <summary>The type of a value, with its layout.</summary>
    internal sealed class TypeInfo
    {
        public Code Code;
        public int Size;
        public int Align;
        public EnumInfo Enum;
        public StructInfo Struct;
        public TypeInfo Key;
        public TypeInfo Item;

        /// <summary>The length of a fixed array.</summary>
        public int Length;

        /// <summary>Where the item lies in a map's entry.</summary>
        public int ItemOffset;

        /// <summary>The size of an element of the pool that this type's span refers to; 0 if it has no pool.</summary>
        public int ElementSize;

        public bool IsInteger => Code >= Code.I8 && Code <= Code.U64;

        public bool IsFloat => Code == Code.F32 || Code == Code.F64;

        public bool IsText => Code >= Code.String && Code <= Code.Json;

        public bool IsPointer => Code == Code.Pointer || Code == Code.NonNullPointer;

        /// <summary>Whether it is an optional that is stored as an array of at most one element.</summary>
        public bool IsBoxed => Code == Code.Optional && (Item.Code == Code.Struct || Item.Code == Code.FixedArray);

        public KeyOrder Order =>
            Code == Code.Enum ? Enum.Integer.Order
            : Code == Code.Name ? KeyOrder.Folded
            : Code >= Code.I8 && Code <= Code.I64 ? KeyOrder.Signed
            : KeyOrder.Unsigned;

        /// <summary>As a schema spells it.</summary>
        public override string ToString() => Code switch
        {
            Code.Enum => Enum.Name,
            Code.Struct => Struct.Name,
            Code.Subtype => $"type<{Struct.Name}>",
            Code.Pointer => $"ptr {Struct.Name}",
            Code.NonNullPointer => $"ptr! {Struct.Name}",
            Code.Array => $"{Item}[]",
            Code.FixedArray => $"{Item}[{Length}]",
            Code.Optional => $"{Item}?",
            Code.Map => $"map<{Key}, {Item}>",
            _ => Code.ToString().ToLowerInvariant(),
        };
    }

    /// <summary>Anything that has a name in the schema.</summary>
    internal abstract class Declaration
    {
        /// <summary>The name, then its aliases.</summary>
        public string[] Names;

        public string Name => Names[0];
    }

    internal sealed class MemberInfo : Declaration
    {
        /// <summary>As an unsigned number of the enum's size.</summary>
        public ulong Value;
    }

    internal sealed class EnumInfo : Declaration
    {
        public TypeInfo Integer;
        public bool IsFlags;
        public MemberInfo Fallback;
        public MemberInfo[] Members;

        /// <summary>The distinct values, in rising order.</summary>
        public ulong[] Values;

        /// <summary>Every bit that a member has.</summary>
        public ulong Mask;
    }

    internal sealed class FieldInfo : Declaration
    {
        public TypeInfo Type;
        public int Offset;

        /// <summary>The bytes of the field's own default, or null.</summary>
        public byte[] Default;
    }

    internal sealed class StructInfo : Declaration
    {
        public int Id;

        /// <summary>Its subtypes have the ids after its own, up to this one.</summary>
        public int LastId;
        public StructInfo Base;
        public bool Tagged;
        public int Size;
        public int Align;
        public FieldInfo[] OwnFields;

        /// <summary>Every field in declaration order, the base's first.</summary>
        public FieldInfo[] Fields;

        /// <summary>The key that it declares or inherits, or null.</summary>
        public IndexInfo Key;

        /// <summary>Whether another struct of its schema is this one, or a subtype of it.</summary>
        public bool Covers(StructInfo other) => Id <= other.Id && other.Id <= LastId;
    }

    internal sealed class IndexInfo
    {
        public int Id;
        public StructInfo Struct;
        public FieldInfo[] Fields;
        public bool IsUnique;
        public bool IsHashed;
    }

    /// <summary>An embedded schema as tables, which drive everything that is not generated.</summary>
    public sealed class SchemaInfo
    {
        internal byte[] Encoded;
        internal ulong Fingerprint;
        internal string[] Groups;
        internal EnumInfo[] Enums;
        internal StructInfo[] Structs;
        internal IndexInfo[] Indexes;
        private Lazy<Catalog> _catalog;

        internal SchemaInfo()
        {
        }

        /// <summary>Made when a save or a node first needs it.</summary>
        public Catalog Catalog => _catalog.Value;

        /// <summary>The schema that generated code carries.</summary>
        public static SchemaInfo FromBase64(Func<Catalog> makeCatalog, string text)
        {
            SchemaInfo schema = new SchemaParser(Convert.FromBase64String(text)).Parse();
            schema._catalog = new Lazy<Catalog>(makeCatalog);
            return schema;
        }

        /// <summary>A struct's name as the schema spells it.</summary>
        public string NameOf(int type) => Structs[type].Name;

        /// <summary>Whether a struct is another one, or a subtype of it.</summary>
        public bool IsA(int type, int baseType) => baseType <= type && type <= Structs[baseType].LastId;

        internal static void NeedDistinct(IEnumerable<Declaration> declarations, HashSet<string> seen)
        {
            foreach (Declaration one in declarations)
                PackageException.Need(seen.Add(one.Name), "its schema repeats a name");
        }
    }
}
