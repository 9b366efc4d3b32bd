namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Numerics;

    /// <summary>Turns documents into new values, and refuses those that do not fit their types.</summary>
    internal sealed class ValueReader
    {
        public readonly Place Place = new Place();

        /// <summary>What a pointer's number stands for.</summary>
        public readonly List<(DataObject Object, TypeDescription Type)> Targets = new();

        /// <summary>A record's documents by field; null for each one that is absent or `transient`.</summary>
        public Document?[] ByField(TypeDescription type, Document? record)
        {
            var given = new Document?[type.AllFields.Length];
            if (record is null) return given;
            foreach (KeyValuePair<string, Document> entry in EntriesOf(record.Value))
            {
                FieldDescription field = type.FieldNames.Find(entry.Key);
                if (field is null || field.IsTransient) continue;
                if (given[field.Index].HasValue) throw Place.Unfit($"{field.Name} is given twice");
                given[field.Index] = entry.Value;
            }
            return given;
        }

        /// <summary>The fields of a struct that is no model. `start` has those that the record lacks.</summary>
        public object[] ReadFields(TypeDescription type, Document? record, DataObject start, bool patch)
        {
            Document?[] given = ByField(type, record);
            object[] values = Fields.Of(start);
            foreach (FieldDescription field in type.AllFields)
            {
                Place.Enter(field.Name);
                if (given[field.Index] is Document document)
                    values[field.Index] = Read(field.Shape, document, patch ? values[field.Index] : null);
                else if (!patch && NeedsPointer(field.Shape)) throw Place.Unfit("its pointer must be given");
                Place.Leave();
            }
            return values;
        }

        /// <summary>If the value is an embedded struct, `patched` may give the fields that are absent.</summary>
        public object Read(Shape shape, Document document, object patched = null) =>
            document.IsNull && shape.Code is Code.Optional or Code.Pointer or Code.File
                ? null
                : TryRead(shape, document, patched) ?? throw Place.Unfit($"this is no {shape.Text}");

        public Entries EntriesOf(Document document) => document.Entries ?? throw Place.Unfit("it must be a record");

        public TypeDescription ReadType(Catalog catalog, Document name, TypeDescription wanted)
        {
            TypeDescription type = catalog.TypeNames.Find(name.Text ?? throw Place.Unfit("a type must be a name"));
            if (type is null) throw Place.Unfit($"there is no type '{name.Text}'");
            return wanted is null || type.IsA(wanted) ? type : throw Place.Unfit($"{type} is no {wanted}");
        }

        /// <summary>A map's keys and their documents, in key order.</summary>
        public (object[] Keys, Document[] Items) ReadKeys(Shape key, Document map)
        {
            Entries entries = EntriesOf(map);
            (var keys, var items) = (new object[entries.Count], new Document[entries.Count]);
            for (int i = 0; i < keys.Length; i++)
            {
                keys[i] = MapKeys.Parse(key, entries[i].Key)
                    ?? throw Place.Unfit($"the key '{entries[i].Key}' is no {key.Text}");
                items[i] = entries[i].Value;
            }
            return MapKeys.Sort(key, keys, items) ? (keys, items) : throw Place.Unfit("two keys mean the same");
        }

        private static bool NeedsPointer(Shape shape) => shape.Code switch
        {
            Code.NonNullPointer => true,
            Code.FixedArray => NeedsPointer(shape.Item),
            Code.Struct => Array.Exists(shape.Class.AllFields, field => NeedsPointer(field.Shape)),
            _ => false,
        };

        /// <summary>An integer, or a float with no fraction.</summary>
        private static Document? Whole(Document number)
        {
            if (number.IsInteger) return number;
            double real = number.Real;
            if (!number.IsFloat || Math.Floor(real) != real || real < long.MinValue || real >= 2d * long.MaxValue)
                return null;
            return real < 0 ? Document.Signed((long)real) : Document.Unsigned((ulong)real);
        }

        private static double? Real(Document number) => number.IsInteger || number.IsFloat
            ? Document.Double(number.Real).Real
            : number.Text switch
            {
                "nan" => Document.Double(double.NaN).Real,
                "inf" => double.PositiveInfinity,
                "-inf" => double.NegativeInfinity,
                _ => (double?)null,
            };

        /// <summary>The bits of an f32.</summary>
        private static ulong? Single(Document number) =>
            Real(number) is double real && float.IsInfinity((float)real) == double.IsInfinity(real)
                ? Document.Single((float)real).Bits
                : (ulong?)null;

        /// <summary>The bits of an i32.</summary>
        private static ulong? Int32(Document number) =>
            Whole(number) is Document whole && Document.Signed((int)whole.Bits).IsSame(whole)
                ? (uint)whole.Bits
                : (ulong?)null;

        /// <summary>The text of an exact number, if it is plain decimal with at most so many places.</summary>
        private static string Decimal(Document number, int places)
        {
            if (number.IsInteger) return MapKeys.TextOf(number);
            if (number.Text is not string text) return null;
            int start = text.Length > 0 && text[0] == '-' ? 1 : 0, point = text.IndexOf('.');
            for (int i = start; i < text.Length; i++)
                if (i != point && text[i] is < '0' or > '9') return null;
            if (point < 0) return text.Length > start ? text : null;
            return point > start && point < text.Length - 1 && text.Length - 1 - point <= places ? text : null;
        }

        private static object Vector(Boxing boxing, int length, Document list, Func<Document, ulong?> component)
        {
            if (list.Items?.Count != length) return null;
            Span<ulong> words = stackalloc ulong[] { 0, 0 };
            for (int i = 0; i < length; i++)
            {
                if (component(list.Items[i]) is not ulong bits) return null;
                words[i / 2] |= bits << i % 2 * 32;
            }
            return boxing.Box(words[0], words[1]);
        }

        private static Curve ReadCurve(Document list)
        {
            if (list.Items is null) return null;
            var keys = new CurveKey[list.Items.Count];
            var boxing = new Boxing<CurveKey>();
            for (int i = 0; i < keys.Length; i++)
            {
                if (Vector(boxing, 4, list.Items[i], Single) is not CurveKey key) return null;
                keys[i] = key;
            }
            return new Curve { Keys = keys };
        }

        private static Resource ReadFile(Document record)
        {
            if (record.Entries is null || record.Find("path")?.Text is not string path) return null;
            Document data = record.Find("data") ?? default;
            if (data.Bytes != null) return new Resource(path, (byte[])data.Bytes.Clone());
            if (data.Text is not string text || text.IndexOfAny(new[] { ' ', '\t', '\r', '\n' }) >= 0) return null;
            var bytes = new byte[text.Length / 4 * 3];
            return Convert.TryFromBase64String(text, bytes, out int size)
                ? new Resource(path, bytes.AsSpan(0, size).ToArray())
                : null;
        }

        private object TryRead(Shape shape, Document document, object patched)
        {
            switch (shape.Code)
            {
                case Code.Bool: return document.Kind == DocumentKind.Bool ? document.Bits != 0 : (object)null;
                case <= Code.U64: return Whole(document) is Document whole ? shape.Narrow(whole) : null;
                case Code.F32: return Single(document) is ulong bits ? shape.Boxing.Box(bits) : null;
                case Code.F64: return Real(document);
                case Code.Fixed: return Fixed.TryParse(Decimal(document, 6), out Fixed exact) ? exact : (object)null;
                case <= Code.Json: return document.Text is null ? null : MapKeys.Parse(shape, document.Text);
                case Code.IVec2 or Code.IVec3: return Vector(shape.Boxing, shape.Size / 4, document, Int32);
                case <= Code.Color: return Vector(shape.Boxing, shape.Size / 4, document, Single);
                case Code.BigInt:
                    string digits = Decimal(document, 0);
                    if (digits is null || digits.TrimStart('-').Length > DocumentWriter.MaxDigits) return null;
                    return BigInteger.Parse(digits, CultureInfo.InvariantCulture);
                case Code.Curve: return ReadCurve(document);
                case Code.File: return ReadFile(document);
                case Code.Enum:
                    ulong? value = shape.Members.IsFlags
                        ? document.Items is null ? null : shape.Members.Join(document.Items)
                        : document.Text is null ? null : shape.Members.ValueOf(document.Text);
                    return value is null ? null : shape.Boxing.Box(value.Value);
                case Code.Struct:
                    DataObject made = shape.Class.Catalog.Create(shape.Class.Struct.Id);
                    return Fields.Store(
                        made, ReadFields(shape.Class, document, (DataObject)patched ?? made, patched != null));
                case Code.Subtype:
                    return shape.Boxing.Box((ulong)ReadType(shape.Class.Catalog, document, shape.Class).Struct.Id);
                case Code.Pointer or Code.NonNullPointer:
                    if (document.Kind != DocumentKind.Unsigned || document.Bits >= (ulong)Targets.Count) return null;
                    (DataObject target, TypeDescription type) = Targets[(int)document.Bits];
                    return type.IsA(shape.Class) ? target : null;
                case Code.Optional: return Read(shape.Item, document);
                case Code.Map: return ReadMap(shape, document);
                default: return ReadItems(shape, document.Items);
            }
        }

        private IList ReadItems(Shape shape, List<Document> items)
        {
            if (items is null || (shape.Code == Code.FixedArray && items.Count != shape.Type.Length)) return null;
            IList list = shape.Maker.NewList(items.Count);
            for (int i = 0; i < items.Count; i++)
            {
                Place.Enter(i);
                list[i] = Read(shape.Item, items[i]);
                Place.Leave();
            }
            return list;
        }

        private IDictionary ReadMap(Shape shape, Document document)
        {
            (object[] keys, Document[] items) = ReadKeys(shape.Key, document);
            IDictionary map = shape.Maker.NewDictionary();
            for (int i = 0; i < keys.Length; i++)
            {
                Place.Enter(MapKeys.TextOf(shape.Key, keys[i]));
                map.Add(keys[i], Read(shape.Item, items[i]));
                Place.Leave();
            }
            return map;
        }
    }
}
