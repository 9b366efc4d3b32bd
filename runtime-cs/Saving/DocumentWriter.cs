namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Numerics;

    /// <summary>Turns objects and their values into documents. It follows pointers without recursion.</summary>
    internal sealed class DocumentWriter
    {
        public const int MaxDigits = 4000;
        private static readonly BigInteger TooLarge = BigInteger.Pow(10, MaxDigits);

        private readonly Audience _audience;
        private readonly Place _place = new Place();
        private readonly List<DataObject> _objects = new List<DataObject>();
        private readonly Dictionary<DataObject, int> _numbers = new(new Identity());

        /// <summary>With no audience, it writes all that the program has.</summary>
        public DocumentWriter(Audience audience) => _audience = audience;

        public static Entries Envelope(TypeDescription type, Entries data) =>
            new Entries { { "type", Document.Symbol(type.Name) }, { "data", Document.Record(data) } };

        public Document Save(DataObject source)
        {
            NumberOf(source);
            Entries save = Envelope(source);
            var others = new List<Document>();
            _place.Enter("objects");
            for (int number = 1; number < _objects.Count; number++)
            {
                _place.Enter(number - 1);
                others.Add(Document.Record(Envelope(_objects[number])));
                _place.Leave();
            }
            if (others.Count > 0) save.Add("objects", Document.List(others));
            return Document.Record(save);
        }

        /// <summary>A node's field. Children come whole, whatever the audience.</summary>
        public Document Field(ModelNode node, FieldDescription field)
        {
            _place.Enter(field.Name);
            Document document = field.HoldsChildren
                ? Children(node.StoreOf(field))
                : Value(field.Shape, node.Peek(field));
            _place.Leave();
            return document;
        }

        public Document Value(Shape shape, object value)
        {
            if (_place.Depth > Document.MaxDepth) throw _place.Unfit("it nests too deeply");
            if (value is null)
                return shape.Code is Code.Optional or Code.Pointer or Code.File
                    ? default
                    : throw _place.Unfit("it cannot be null");
            if (shape.Boxing != null) return Plain(shape, value);
            switch (shape.Code)
            {
                case Code.BigInt:
                    var number = (BigInteger)value;
                    if (BigInteger.Abs(number) >= TooLarge) throw _place.Unfit($"it has over {MaxDigits} digits");
                    return Document.String(number.ToString(CultureInfo.InvariantCulture));
                case Code.Curve:
                    CurveKey[] keys = ((Curve)value).Keys ?? throw _place.Unfit("its keys cannot be null");
                    return Document.List(new List<Document>(Array.ConvertAll(keys, CurveKey)));
                case Code.File:
                    var file = (Resource)value;
                    if (file.Path is null || file.Bytes is null) throw _place.Unfit("a file needs a path and bytes");
                    var content = Document.Blob((byte[])file.Bytes.Clone());
                    return Document.Record(new Entries { { "path", Text(file.Path) }, { "data", content } });
                case Code.Struct: return Document.Record(Data(shape.Class, (DataObject)value));
                case Code.Pointer or Code.NonNullPointer: return Document.Signed(NumberOf((DataObject)value));
                case Code.Optional: return Value(shape.Item, value);
                case Code.Array or Code.FixedArray: return Items(shape, (IList)value);
                case Code.Map: return Map(shape, (IDictionary)value);
                default: return Text(value.ToString());
            }
        }

        private static Document CurveKey(CurveKey key) => Document.List(new List<Document>
        {
            Document.Single(key.Time), Document.Single(key.Value),
            Document.Single(key.TangentIn), Document.Single(key.TangentOut),
        });

        private Document Text(string text) =>
            Document.IsUnicode(text) ? Document.String(text) : throw _place.Unfit("it has half a surrogate pair");

        private Document Plain(Shape shape, object value)
        {
            (ulong low, ulong high) = shape.Boxing.Unbox(value);
            if (!shape.Admits(low)) throw _place.Unfit($"{value} is no {shape.Text}");
            switch (shape.Code)
            {
                case Code.Bool: return Document.Bool(low != 0);
                case Code.F32: return Document.Single((float)value);
                case Code.F64: return Document.Double((double)value);
                case Code.Fixed: return Document.String(value.ToString());
                case Code.Enum when shape.Members.IsFlags: return Document.List(shape.Members.Parts(low));
                case Code.Enum: return Document.Symbol(shape.Members.NameOf(low));
                case Code.Subtype:
                    TypeDescription type = shape.Class.Catalog[(int)low];
                    while (_audience?.Has(type.Needs) == false) type = type.Base;
                    return Document.Symbol(type.Name);
            }
            if (!shape.IsVector) return shape.Integer(low);
            var components = new List<Document>(4);
            for (int i = 0; i < shape.Size / 4; i++)
            {
                int bits = (int)((i < 2 ? low : high) >> i % 2 * 32);
                components.Add(shape.Code is Code.IVec2 or Code.IVec3
                    ? Document.Signed(bits)
                    : Document.Single(BitConverter.Int32BitsToSingle(bits)));
            }
            return Document.List(components);
        }

        private Document Items(Shape shape, IList items)
        {
            if (shape.Code == Code.FixedArray && items.Count != shape.Type.Length)
                throw _place.Unfit($"it needs {shape.Type.Length} elements");
            var documents = new List<Document>(items.Count);
            foreach (object item in items)
            {
                _place.Enter(documents.Count);
                documents.Add(Value(shape.Item, item));
                _place.Leave();
            }
            return Document.List(documents);
        }

        private Document Map(Shape shape, IDictionary map)
        {
            (object[] keys, object[] items) = MapKeys.Sorted(shape.Key, map);
            var entries = new Entries();
            for (int i = 0; i < keys.Length; i++)
            {
                Value(shape.Key, keys[i]); // Refuses a key that has no text.
                string key = MapKeys.TextOf(shape.Key, keys[i]);
                _place.Enter(key);
                entries.Add(key, Value(shape.Item, items[i]));
                _place.Leave();
            }
            return Document.Map(entries);
        }

        private Document Children(FieldStore store)
        {
            var children = new Entries();
            foreach (ModelNode child in store.Items)
            {
                _place.Enter(child.Key);
                children.Add(child.Key, Document.Record(Envelope(child)));
                _place.Leave();
            }
            return store.Gather(children);
        }

        private Entries Envelope(DataObject one)
        {
            TypeDescription type = Fields.TypeOf(one);
            return Envelope(type, Data(type, one));
        }

        /// <summary>An embedded struct may be of a subtype in C#, whose further fields are left out.</summary>
        private Entries Data(TypeDescription type, DataObject one)
        {
            object[] values = type.IsModel ? null : Fields.Of(one);
            var data = new Entries();
            foreach (FieldDescription field in type.AllFields)
            {
                if (field.IsTransient || _audience?.Has(field.Needs) == false) continue;
                if (values is null) data.Add(field.Name, Field((ModelNode)one, field));
                else
                {
                    _place.Enter(field.Name);
                    data.Add(field.Name, Value(field.Shape, values[field.Index]));
                    _place.Leave();
                }
            }
            return data;
        }

        private int NumberOf(DataObject target)
        {
            if (_numbers.TryAdd(target, _objects.Count)) _objects.Add(target);
            return _numbers[target];
        }
    }
}
