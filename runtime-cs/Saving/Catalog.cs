namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>What saving and the model know of a schema's classes. For generated code only.</summary>
    public sealed class Catalog
    {
        internal readonly SchemaInfo Schema;
        internal readonly TypeDescription[] Types;
        internal readonly NameTable<TypeDescription> TypeNames;
        internal readonly Dictionary<EnumInfo, EnumNames> Enums = new Dictionary<EnumInfo, EnumNames>();
        internal readonly Func<string, Maker> MakerOf;
        internal readonly Func<int, DataObject> Create;
        internal readonly Func<int, ModelNode> CreateBlank;
        private readonly Type[] _classes;

        /// <param name="schema">The embedded schema.</param>
        /// <param name="classes">Each struct's class, by id.</param>
        /// <param name="create">Makes an object as `new` does.</param>
        /// <param name="createBlank">Makes a node with no children, and runs no hook.</param>
        /// <param name="makerOf">For an enum or a container by its spelling, and for `TypeId` by the empty one.</param>
        /// <param name="attributes">What the embedded schema leaves out: a line for a type, field or link.</param>
        public Catalog(
            SchemaInfo schema, Type[] classes, Func<int, DataObject> create, Func<int, ModelNode> createBlank,
            Func<string, Maker> makerOf, string attributes)
        {
            (Schema, _classes, Create, CreateBlank, MakerOf) = (schema, classes, create, createBlank, makerOf);
            foreach (EnumInfo one in schema.Enums) Enums[one] = new EnumNames(one);
            Types = Array.ConvertAll(schema.Structs, one => new TypeDescription(this, one));
            TypeNames = new NameTable<TypeDescription>(Types, type => type.Struct);
            foreach (TypeDescription type in Types) type.ListFields();
            TypeDescription owner = null;
            foreach (string line in attributes.Split(new[] { '\r', '\n' }, StringSplitOptions.RemoveEmptyEntries))
            {
                string[] words = line.Split(' ', StringSplitOptions.RemoveEmptyEntries);
                if (words.Length == 0) continue;
                var given = new Attributes(this, words);
                if (words[0] == "type") (owner = TypeNames.Find(words[1])).Mark(given);
                else if (words[0] == "field") owner.FieldNames.Find(words[1]).Mark(given);
                else owner.AddLink(new LinkDescription(owner.FieldNames.Find(words[1]), given));
            }
        }

        /// <summary>A struct's description, by its id.</summary>
        public TypeDescription this[int type] => Types[type];

        /// <summary>A new object of the saved type, which must be `T` or a subtype.</summary>
        public T FromDocument<T>(Document save) where T : DataObject
        {
            int asked = Array.IndexOf(_classes, typeof(T));
            if (asked < 0 && typeof(T) != typeof(DataObject))
                throw new ArgumentException($"{typeof(T)} is not a class of this schema.");
            return (T)new Loader(this).Create(asked < 0 ? null : Types[asked], save);
        }
    }

    /// <summary>The words of one line after the first two. Each is `name` or `name=value`.</summary>
    internal readonly struct Attributes
    {
        private readonly Catalog _catalog;
        private readonly string[] _words;

        public Attributes(Catalog catalog, string[] words) => (_catalog, _words) = (catalog, words);

        public bool Has(string name) => Array.IndexOf(_words, name, 2) >= 0;

        public string Value(string name)
        {
            string start = name + "=";
            string found = Array.Find(_words, word => word.StartsWith(start, StringComparison.Ordinal));
            return found?.Substring(start.Length);
        }

        public string[] Values(string name) => Value(name)?.Split(',') ?? Array.Empty<string>();

        public TypeDescription Type(string name) => Value(name) is string type ? _catalog.TypeNames.Find(type) : null;
    }
}
