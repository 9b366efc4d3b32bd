namespace Polyglot.Runtime
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using Internal;

    /// <summary>The base of every generated class: an object that owns its data.</summary>
    public abstract class DataObject : IFields
    {
        /// <summary>Shows the visitor each field's name in the schema and its value, the base's fields first.</summary>
        public void Visit(Action<string, object> visitor)
        {
            FieldInfo[] fields = FieldValues(out object[] values).Fields;
            for (int i = 0; i < fields.Length; i++) visitor(fields[i].Name, values[i]);
        }

        /// <summary>This object and every object that its pointers lead to, each once, nearest first.</summary>
        public IEnumerable<DataObject> Walk()
        {
            var seen = new HashSet<DataObject>(new Identity()) { this };
            var pending = new Queue<DataObject>(seen);
            Action<DataObject> reach = target =>
            {
                if (seen.Add(target)) pending.Enqueue(target);
            };
            while (pending.Count > 0)
            {
                DataObject next = pending.Dequeue();
                yield return next;
                next.Targets(reach);
            }
        }

        /// <summary>Sets every field from the object of this very type at an address.</summary>
        protected abstract void ReadFrom(PackageBase package, nint at, Conversion conversion);

        /// <summary>Its schema, its struct's id, and the value of every field in declaration order.</summary>
        protected abstract object[] ListFields(out SchemaInfo schema, out int type);

        /// <summary>Sets every field from values in the order of `ListFields`.</summary>
        protected virtual void StoreFields(object[] values)
        {
        }

        object[] IFields.List(out SchemaInfo schema, out int type) => ListFields(out schema, out type);

        void IFields.Store(object[] values) => StoreFields(values);

        internal void Fill(nint at, Conversion conversion) => ReadFrom(conversion.Package, at, conversion);

        private StructInfo FieldValues(out object[] values)
        {
            values = ListFields(out SchemaInfo schema, out int type);
            return schema.Structs[type];
        }

        private void Targets(Action<DataObject> reach)
        {
            FieldInfo[] fields = FieldValues(out object[] values).Fields;
            for (int i = 0; i < fields.Length; i++) Targets(values[i], fields[i].Type, reach);
        }

        private static void Targets(object value, TypeInfo type, Action<DataObject> reach)
        {
            TypeInfo leaf = type;
            while (leaf.Item != null) leaf = leaf.Item;
            if (value is null || !(leaf.IsPointer || leaf.Code == Code.Struct)) return;
            if (type.IsPointer) reach((DataObject)value);
            else if (type.Code == Code.Struct) ((DataObject)value).Targets(reach);
            else if (type.Code == Code.Optional) Targets(value, type.Item, reach);
            else foreach (object item in value is IDictionary map ? map.Values : (IEnumerable)value)
                Targets(item, type.Item, reach);
        }
    }
}
