namespace Polyglot.Runtime
{
    using Internal;

    /// <summary>Is shown the values of a view, in declaration order. Override what you need.</summary>
    /// <remarks>When a Begin method returns false, the contents and the End call are skipped.</remarks>
    public abstract class Visitor
    {
        /// <summary>A struct: the view itself, or one within it. Its fields follow.</summary>
        public virtual bool BeginStruct(ObjectView view) => true;

        /// <summary>Ends a struct.</summary>
        public virtual void EndStruct() { }

        /// <summary>A field, named as in the schema. Its value follows, unless this returns false.</summary>
        public virtual bool Field(string name) => true;

        /// <summary>An array or a vector. Its elements follow.</summary>
        public virtual bool BeginList(int count) => true;

        /// <summary>Ends an array or a vector.</summary>
        public virtual void EndList() { }

        /// <summary>A map. Each key follows, and then its value.</summary>
        public virtual bool BeginMap(int count) => true;

        /// <summary>Ends a map.</summary>
        public virtual void EndMap() { }

        /// <summary>An absent optional, a null pointer or no file.</summary>
        public virtual void Null() { }

        /// <summary>A bool.</summary>
        public virtual void Boolean(bool value) { }

        /// <summary>A signed integer, or the value of an enum or flags that has one.</summary>
        public virtual void Signed(long value) { }

        /// <summary>An unsigned integer, or the value of an enum or flags that has one.</summary>
        public virtual void Unsigned(ulong value) { }

        /// <summary>An f32 or an f64.</summary>
        public virtual void Real(double value) { }

        /// <summary>A `fixed`.</summary>
        public virtual void Fixed(Fixed value) { }

        /// <summary>A `bigint`.</summary>
        public virtual void BigInteger(System.Numerics.BigInteger value) { }

        /// <summary>Text of any kind.</summary>
        public virtual void Text(Utf8Text value) { }

        /// <summary>A `type`: the name of a struct.</summary>
        public virtual void Subtype(string name) { }

        /// <summary>A curve.</summary>
        public virtual void Curve(CurveView value) { }

        /// <summary>A file.</summary>
        public virtual void File(ResourceView value) { }

        /// <summary>A pointer that is not null.</summary>
        public virtual void Pointer(ObjectView target) { }

        internal void VisitStruct(PackageBase package, nint at, StructInfo type)
        {
            if (!BeginStruct(new ObjectView(package, at, type.Id))) return;
            foreach (FieldInfo field in type.Fields)
                if (Field(field.Name)) VisitValue(package, at + field.Offset, field.Type);
            EndStruct();
        }

        private void VisitValue(PackageBase package, nint at, TypeInfo type)
        {
            int Word(int offset) => Raw.Read<int>(package, at + offset);

            switch (type.Code)
            {
                case Code.Bool: Boolean(Raw.Read<bool>(package, at)); break;
                case Code.I8: Signed(Raw.Read<sbyte>(package, at)); break;
                case Code.I16: Signed(Raw.Read<short>(package, at)); break;
                case Code.I32: Signed(Raw.Read<int>(package, at)); break;
                case Code.I64: Signed(Raw.Read<long>(package, at)); break;
                case Code.U8: Unsigned(Raw.Read<byte>(package, at)); break;
                case Code.U16: Unsigned(Raw.Read<ushort>(package, at)); break;
                case Code.U32: Unsigned(Raw.Read<uint>(package, at)); break;
                case Code.U64: Unsigned(Raw.Read<ulong>(package, at)); break;
                case Code.F32: Real(Raw.Read<float>(package, at)); break;
                case Code.F64: Real(Raw.Read<double>(package, at)); break;
                case Code.Fixed: Fixed(Raw.Read<Fixed>(package, at)); break;
                case >= Code.String and <= Code.Json: Text(Raw.Text(package, at)); break;
                case Code.IVec2 or Code.IVec3:
                    VisitList(package, at, type.Size / 4, SchemaLayout.Simple[(int)Code.I32]);
                    break;
                case >= Code.Vec2 and <= Code.Color:
                    VisitList(package, at, type.Size / 4, SchemaLayout.Simple[(int)Code.F32]);
                    break;
                case Code.BigInt: BigInteger(Raw.BigInteger(package, at)); break;
                case Code.Curve: Curve(Raw.Curve(package, at)); break;
                case Code.File or Code.Pointer when Word(0) == 0: Null(); break;
                case Code.File: File(Raw.File(package, at)); break;
                case Code.Enum: VisitValue(package, at, type.Enum.Integer); break;
                case Code.Struct: VisitStruct(package, at, type.Struct); break;
                case Code.Subtype: Subtype(package.Image.Schema.NameOf(Raw.Read<ushort>(package, at))); break;
                case Code.Pointer or Code.NonNullPointer:
                    nint target = Raw.Follow(package, at);
                    int id = type.Struct.Tagged ? Raw.Read<ushort>(package, target) : type.Struct.Id;
                    Pointer(new ObjectView(package, target, id));
                    break;
                case Code.Array: VisitList(package, at + Word(0), Word(4), type.Item); break;
                case Code.FixedArray: VisitList(package, at, type.Length, type.Item); break;
                case Code.Optional when type.IsBoxed ? Word(4) == 0 : !Raw.Read<bool>(package, at + type.Item.Size):
                    Null();
                    break;
                case Code.Optional: VisitValue(package, type.IsBoxed ? at + Word(0) : at, type.Item); break;
                case Code.Map: VisitMap(package, at + Word(0), Word(4), type); break;
            }
        }

        private void VisitList(PackageBase package, nint at, int count, TypeInfo item)
        {
            if (!BeginList(count)) return;
            for (; count > 0; count--, at += item.Size) VisitValue(package, at, item);
            EndList();
        }

        private void VisitMap(PackageBase package, nint at, int count, TypeInfo map)
        {
            if (!BeginMap(count)) return;
            for (; count > 0; count--, at += map.ElementSize)
            {
                VisitValue(package, at, map.Key);
                VisitValue(package, at + map.ItemOffset, map.Item);
            }
            EndMap();
        }
    }
}
