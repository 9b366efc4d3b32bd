namespace Polyglot.Runtime
{
    using System;
    using Internal;

    /// <summary>Saves and loads objects of every type. A refusal is a <see cref="ModelException"/>.</summary>
    /// <remarks>The generated `Schema.FromBytes` and `Schema.FromDocument` make new objects.</remarks>
    public static class Saves
    {
        /// <summary>The object, and all that it points at, in the binary form.</summary>
        public static byte[] ToBytes(this DataObject source) => source.ToDocument().ToBytes();

        /// <summary>The object, and all that it points at.</summary>
        public static Document ToDocument(this DataObject source) => new DocumentWriter(null).Save(source);

        /// <inheritdoc cref="LoadDocument"/>
        public static void LoadBytes(this DataObject target, ReadOnlySpan<byte> save, bool patch = false) =>
            target.LoadDocument(Document.FromBytes(save), patch);

        /// <summary>Makes the object equal to a save of its type; a patch changes only the fields present.</summary>
        public static void LoadDocument(this DataObject target, Document save, bool patch = false) =>
            new Loader(Fields.TypeOf(target).Catalog).Load(target, save, patch);
    }
}

namespace Polyglot.Runtime.Internal
{
    /// <summary>Reaches the generated code of a class under names that no field of the schema can hide.</summary>
    internal interface IFields
    {
        object[] List(out SchemaInfo schema, out int type);

        void Store(object[] values);
    }

    internal static class Fields
    {
        public static TypeDescription TypeOf(DataObject one)
        {
            if (one is ModelNode { _type: { } known }) return known;
            ((IFields)one).List(out SchemaInfo schema, out int type);
            return schema.Catalog[type];
        }

        /// <summary>In a new array, the base's first.</summary>
        public static object[] Of(DataObject one) => ((IFields)one).List(out _, out _);

        /// <summary>Sets every field of an object that is not a node.</summary>
        public static DataObject Store(DataObject one, object[] values)
        {
            ((IFields)one).Store(values);
            return one;
        }
    }

    /// <summary>Where in an object or a document the work is, for messages.</summary>
    internal sealed class Place
    {
        private readonly System.Collections.Generic.List<(string Name, int Index)> _steps = new();

        public int Depth => _steps.Count;

        public void Enter(string name) => _steps.Add((name, 0));

        public void Enter(int index) => _steps.Add((null, index));

        public void Leave() => _steps.RemoveAt(_steps.Count - 1);

        public ModelException Unfit(string fault)
        {
            string path = string.Join(".", _steps.ConvertAll(step => step.Name ?? step.Index.ToString()));
            return new ModelException(ModelReason.Value, $"{(path.Length == 0 ? "the save" : path)}: {fault}");
        }
    }
}
