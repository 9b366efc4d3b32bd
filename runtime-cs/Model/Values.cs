namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Numerics;
    using System.Runtime.InteropServices;

    /// <summary>Checks, copies and compares the boxed values that nodes hold. A child counts by identity.</summary>
    internal static class Values
    {
        /// <summary>A stored value as the type that a property or a collection gives it.</summary>
        public static T Expose<T>(Shape shape, object value) =>
            (T)(shape.IsMutable ? ((IFrozen)default(T)).Wrap(value, shape) : value);

        public static object Unwrap(object value) => value is IFrozen frozen ? frozen.Value : value;

        public static ModelException WrongType(Shape shape, object value) =>
            new ModelException(ModelReason.WrongType, $"{value ?? "null"} is no {shape.Text}");

        /// <summary>A copy that shares nothing changeable. Refuses what is not of the type.</summary>
        public static object Copy(Shape shape, object value, int depth = 0)
        {
            value = Unwrap(value);
            if (value is null && shape.Code is Code.Optional or Code.Pointer or Code.File) return null;
            // The limit also ends a struct that lies in its own array.
            object copy = depth > Document.MaxDepth ? null : TryCopy(shape, value, depth + 1);
            return copy ?? throw WrongType(shape, value);
        }

        /// <summary>Floats differ by their bits, and names by their spelling.</summary>
        public static bool Same(Shape shape, object a, object b)
        {
            if (a is null || b is null || a == b) return a == b;
            if (shape.Boxing != null) return shape.Boxing.Unbox(a) == shape.Boxing.Unbox(b);
            switch (shape.Code)
            {
                case Code.BigInt: return a.Equals(b);
                case Code.Curve: return BytesOf((Curve)a).SequenceEqual(BytesOf((Curve)b));
                case Code.File:
                    return ((Resource)a).Path == ((Resource)b).Path
                        && ((Resource)a).Bytes.AsSpan().SequenceEqual(((Resource)b).Bytes);
                case Code.Struct:
                    object[] left = Fields.Of((DataObject)a), right = Fields.Of((DataObject)b);
                    foreach (FieldDescription field in shape.Class.AllFields)
                        if (!Same(field.Shape, left[field.Index], right[field.Index])) return false;
                    return true;
                case Code.Pointer or Code.NonNullPointer: return false;
                case Code.Optional: return Same(shape.Item, a, b);
                case Code.Array or Code.FixedArray: return SameItems(shape.Item, (IList)a, (IList)b);
                case Code.Map:
                    var one = MapKeys.Sorted(shape.Key, (IDictionary)a);
                    var other = MapKeys.Sorted(shape.Key, (IDictionary)b);
                    return SameItems(shape.Key, one.Keys, other.Keys) && SameItems(shape.Item, one.Items, other.Items);
                default: return a.ToString() == b.ToString();
            }
        }

        private static ReadOnlySpan<byte> BytesOf(Curve curve) => MemoryMarshal.AsBytes<CurveKey>(curve.Keys.AsSpan());

        private static bool SameItems(Shape item, IList a, IList b)
        {
            if (a.Count != b.Count) return false;
            for (int i = 0; i < a.Count; i++)
                if (!Same(item, a[i], b[i])) return false;
            return true;
        }

        private static object TryCopy(Shape shape, object value, int depth)
        {
            if (shape.Boxing != null)
                return shape.Boxing.Fits(value) && shape.Admits(shape.Boxing.Unbox(value).Low) ? value : null;
            switch (shape.Code)
            {
                case Code.Name: return value is string text ? new Name(text) : value as Name?;
                case Code.BigInt: return value is BigInteger ? value : null;
                case Code.Curve:
                    return value is Curve { Keys: { } keys } ? new Curve { Keys = (CurveKey[])keys.Clone() } : null;
                case Code.File:
                    return value is Resource { Path: { } path, Bytes: { } bytes }
                        ? new Resource(path, (byte[])bytes.Clone())
                        : null;
                case Code.Struct:
                    if (value is not DataObject one || !Fields.TypeOf(one).IsA(shape.Class)) return null;
                    object[] values = Fields.Of(one);
                    foreach (FieldDescription field in shape.Class.AllFields)
                        values[field.Index] = Copy(field.Shape, values[field.Index], depth);
                    return Fields.Store(shape.Class.Catalog.Create(shape.Class.Struct.Id), values);
                case Code.Pointer or Code.NonNullPointer:
                    return value is ModelNode { _type: { } type } && type.IsA(shape.Class) ? value : null;
                case Code.Optional: return TryCopy(shape.Item, value, depth - 1);
                case Code.Array or Code.FixedArray:
                    if (value is not IList items) return null;
                    if (shape.Code == Code.FixedArray && items.Count != shape.Type.Length) return null;
                    IList list = shape.Maker.NewList(items.Count);
                    for (int i = 0; i < items.Count; i++) list[i] = Copy(shape.Item, items[i], depth);
                    return list;
                case Code.Map:
                    if (value is not IDictionary entries) return null;
                    IDictionary map = shape.Maker.NewDictionary();
                    foreach (DictionaryEntry entry in entries)
                        map[Copy(shape.Key, entry.Key, depth)] = Copy(shape.Item, entry.Value, depth);
                    return map.Count == entries.Count ? map : null;
                default: return value as string;
            }
        }
    }

    /// <summary>All that a collection or a child field is to hold. Only a map has keys.</summary>
    internal sealed class Contents
    {
        public readonly object[] Keys;
        public readonly object[] Items;

        public Contents(object[] keys, object[] items) => (Keys, Items) = (keys, items);

        /// <summary>From a list, a dictionary or a single child of the field's own C# type.</summary>
        public static Contents Of(FieldDescription field, object value)
        {
            if (field.Shape.Code == Code.Map)
            {
                (object[] keys, object[] sorted) = MapKeys.Sorted(field.Shape.Key, (IDictionary)value);
                return new Contents(keys, sorted);
            }
            if (field.IsCollection) return new Contents(null, Boxed((IEnumerable)value));
            return new Contents(null, value is null ? Array.Empty<object>() : new[] { value });
        }

        public static object[] Boxed(IEnumerable items)
        {
            var boxed = new List<object>();
            foreach (object item in items) boxed.Add(item);
            return boxed.ToArray();
        }
    }
}
