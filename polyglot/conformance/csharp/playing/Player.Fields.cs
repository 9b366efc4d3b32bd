#if NET
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Polyglot.Runtime;
using Polyglot.Runtime.Internal;

// The operations on one field. They reach the generated properties by reflection, so that those are what is compared.
public sealed partial class PolyglotPlayer
{
    private const BindingFlags Anywhere = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance
        | BindingFlags.Static | BindingFlags.DoNotWrapExceptions;

    /// <summary>Wraps an argument as `Frozen` where the method wants that.</summary>
    private static object Call(object target, MethodInfo method, params object[] arguments)
    {
        var typed = arguments.Zip(method.GetParameters(), (one, wanted) => As(wanted.ParameterType, one));
        return method.Invoke(target, Anywhere, null, typed.ToArray(), null);
    }

    private static object Call(object target, string method, params object[] arguments) =>
        Call(target, target.GetType().GetMethod(method), arguments);

    private static object As(Type type, object value) =>
        typeof(IFrozen).IsAssignableFrom(type) ? Call(null, type.GetMethod("op_Implicit"), value) : value;

    private static object Thawed(object value) => value is IFrozen ? Call(value, "Copy") : value;

    private static PropertyInfo Property(ModelNode node, FieldDescription field) =>
        node.GetType().GetProperty(field.Property.PropertyName);

    private static object Stored(ModelEvent sent, string method)
    {
        Type type = Property(sent.Target, sent.Field).PropertyType;
        Type asked = type.IsValueType && !sent.Field.Shape.IsMutable ? type : typeof(object);
        return Call(sent, typeof(ModelEvent).GetMethod(method).MakeGenericMethod(asked));
    }

    private object Do(string name, ModelNode node, FieldDescription field, List<Document> a)
    {
        object held = Property(node, field).GetValue(node);
        switch (name)
        {
            case "get": return Written(field, field.IsCollection ? node.Get(field.Name) : Thawed(held));
            case "set": Set(node, field, a[3]); break;
            case "insert": Change(node, field, "Insert", Key(field, held, a[3], true), Item(field, a[4])); break;
            case "put":
                Change(node, field, "set_Item", Key(field, held, a[3], !a[3].IsInteger), Item(field, a[4]));
                break;
            case "remove": Call(held, a[3].IsInteger ? "RemoveAt" : "Remove", Key(field, held, a[3], false)); break;
            case "clear": ((ModelCollection)held).Clear(); break;
            case "bind_field": return Bind(a[3], (listener, now) => node.BindField(field.Name, listener, now));
            case "bind_collection":
                return Bind(a[4], (listener, now) => ((ModelCollection)held).Bind(a[3].Text, listener, now));
            case "fill":
                Type[] untyped = { typeof(IEnumerable<ObjectView>) };
                Call(held, held.GetType().GetMethod("Fill", untyped), Texts(a[3]).Select(View).ToList());
                break;
            case "link": return Link(node, field);
            default: throw new FormatException($"there is no operation '{name}'");
        }
        return null;
    }

    private void Set(ModelNode node, FieldDescription field, Document document)
    {
        object value;
        if (!field.IsCollection) value = Item(field, document);
        else if (document.Items != null) value = document.Items.ConvertAll(item => Item(field, item));
        else value = document.Entries.ToDictionary(
            entry => MapKeys.Parse(field.Shape.Key, entry.Key), entry => Item(field, entry.Value));
        MethodInfo setter = Property(node, field).SetMethod;
        if (setter is null || IsForeign(field, value)) node.Set(field.Name, value);
        else Call(node, setter, value);
    }

    private static bool IsForeign(FieldDescription field, object item) =>
        item is ModelNode child && !child.Describe().IsA(field.Element.Class);

    private static void Change(ModelNode node, FieldDescription field, string method, object key, object item)
    {
        if (!IsForeign(field, item)) Call(Property(node, field).GetValue(node), method, key, item);
        // C# cannot even ask for this, so a null stands in: it is refused at the same point.
        else Change(node, field, method, key, null);
    }

    private static object Key(FieldDescription field, object collection, Document key, bool mayBeNew)
    {
        if (key.IsInteger)
            return key.Bits < (ulong)((ModelCollection)collection).Count + (mayBeNew ? 1UL : 0)
                ? (int)key.Bits
                : throw new Absent();
        object parsed = MapKeys.Parse(field.Shape.Key, key.Text);
        return mayBeNew || (bool)Call(collection, "ContainsKey", parsed) ? parsed : throw new Absent();
    }

    private object Item(FieldDescription field, Document item) =>
        !field.HoldsChildren ? new ValueReader().Read(field.Element, item)
        : item.IsNull ? null
        : Numbered(_nodes, item);

    private Document Written(FieldDescription field, object value)
    {
        if (!field.HoldsChildren) return new DocumentWriter(null).Value(field.Shape, value);
        if (value is not IDictionary map) return Traced(value);
        (object[] keys, object[] children) = MapKeys.Sorted(field.Shape.Key, map);
        var entries = new Entries();
        for (int i = 0; i < keys.Length; i++)
            entries.Add(MapKeys.TextOf(field.Shape.Key, keys[i]), Traced(children[i]));
        return Document.Map(entries);
    }

    private object Link(ModelNode node, FieldDescription field)
    {
        static string Folded(string name) => name.Replace("_", "").ToLowerInvariant();
        string wanted = Folded("LinkBy" + field.Name);
        // The most derived comes first. A field of the same name has an underscore after it.
        PropertyInfo property = node.GetType().GetProperties()
            .Where(one => Folded(one.Name) == wanted).MinBy(one => one.Name.Length);
        object Target(object one) => one switch
        {
            null or ModelNode => one,
            IFrozen { Value: null } => null,
            IFrozen => Thawed(one) is DataObject copy ? copy.ToDocument().Find("data") : null,
            _ => ((ObjectView)Call(one, "Untyped")).Path,
        };
        object result = Call(node, property.GetMethod);
        return field.IsCollection ? ((IEnumerable)result).Cast<object>().Select(Target).ToList() : Target(result);
    }
}
#endif
