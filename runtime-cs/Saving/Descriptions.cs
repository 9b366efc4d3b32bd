namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.ComponentModel;
    using Internal;

    /// <summary>What the schema says of a struct.</summary>
    public sealed class TypeDescription
    {
        internal readonly Catalog Catalog;
        internal readonly StructInfo Struct;
        internal FieldDescription[] AllFields;
        internal FieldDescription[] ChildFields = Array.Empty<FieldDescription>();
        internal NameTable<FieldDescription> FieldNames;
        internal string[] Needs = Array.Empty<string>();
        private readonly List<LinkDescription> _links = new List<LinkDescription>();

        internal TypeDescription(Catalog catalog, StructInfo declared) => (Catalog, Struct) = (catalog, declared);

        /// <summary>As the schema spells it.</summary>
        public string Name => Struct.Name;

        /// <summary>The struct that it derives from, or null.</summary>
        public TypeDescription Base => Struct.Base is null ? null : Catalog.Types[Struct.Base.Id];

        /// <summary>Whether its objects are nodes.</summary>
        public bool IsModel { get; private set; }

        /// <summary>Whether it or a base is marked `root`.</summary>
        public bool IsRoot { get; private set; }

        /// <summary>Every field, the base's first.</summary>
        public IReadOnlyList<FieldDescription> Fields => Array.AsReadOnly(AllFields);

        /// <summary>Every link in force, in the order of their key fields.</summary>
        public IReadOnlyList<LinkDescription> Links => _links.AsReadOnly();

        /// <summary>Whether it is another struct, or a subtype of it.</summary>
        public bool IsA(TypeDescription other) =>
            Catalog == other.Catalog && other.Struct.Covers(Struct);

        /// <inheritdoc cref="Name"/>
        public override string ToString() => Name;

        internal FieldDescription Field(string name) =>
            FieldNames.Find(name) ?? throw new ArgumentException($"{Name} has no field '{name}'.");

        internal LinkDescription LinkOf(int field)
        {
            foreach (LinkDescription link in _links)
                if (link.Field.Index == field) return link;
            return null;
        }

        internal void ListFields()
        {
            AllFields = new FieldDescription[Struct.Fields.Length];
            Base?.AllFields.CopyTo(AllFields, 0);
            for (int i = Base?.AllFields.Length ?? 0; i < AllFields.Length; i++)
                AllFields[i] = new FieldDescription(this, i);
            FieldNames = new NameTable<FieldDescription>(AllFields, field => field.Declared);
        }

        internal void Mark(Attributes given)
        {
            (IsModel, IsRoot, Needs) = (given.Has("model"), given.Has("root"), given.Values("needs"));
            IsRoot |= Base?.IsRoot == true;
            if (IsModel) ChildFields = Array.FindAll(AllFields, field => field.HoldsChildren);
            if (Base != null) _links.AddRange(Base._links);
        }

        internal void AddLink(LinkDescription link)
        {
            link.Field.IsLinkKey = true;
            _links.Remove(LinkOf(link.Field.Index));
            _links.Add(link);
            _links.Sort((a, b) => a.Field.Index - b.Field.Index);
        }
    }

    /// <summary>What the schema says of a field.</summary>
    public sealed class FieldDescription
    {
        internal readonly TypeDescription Owner;
        internal readonly FieldInfo Declared;
        internal readonly int Index;
        internal readonly Shape Shape;
        internal readonly bool IsCollection;

        /// <summary>A collection's element, or else the field's whole value.</summary>
        internal readonly Shape Element;
        internal PropertyChangedEventArgs Property;
        internal string[] Needs = Array.Empty<string>();
        internal bool IsLinkKey;

        internal FieldDescription(TypeDescription owner, int index)
        {
            (Owner, Index, Declared) = (owner, index, owner.Struct.Fields[index]);
            Shape = new Shape(owner.Catalog, Declared.Type);
            IsCollection = Shape.Code is Code.Array or Code.Map;
            Element = IsCollection ? Shape.Item : Shape;
            EventName = Name + "Changed";
            Property = new PropertyChangedEventArgs(Name);
        }

        /// <summary>As the schema spells it.</summary>
        public string Name => Declared.Name;

        /// <summary>Its type as the schema spells it, such as `i32[]`.</summary>
        public string Type => Shape.Text;

        /// <summary>Its former names.</summary>
        public IReadOnlyList<string> Aliases => Declared.Names.AsSpan(1).ToArray();

        /// <summary>The groups that an audience needs to have it.</summary>
        public IReadOnlyList<string> Groups => Array.AsReadOnly(Needs);

        /// <summary>Whether it holds nodes of the tree.</summary>
        public bool HoldsChildren => Element.Type.IsPointer && Owner.IsModel;

        /// <summary>Whether it is marked `event`.</summary>
        public bool IsEvent { get; private set; }

        /// <summary>The name of the event that a change sends.</summary>
        public string EventName { get; private set; }

        /// <summary>Whether it is marked `bubbles`.</summary>
        public bool Bubbles { get; private set; }

        /// <summary>Whether it is marked `event-storage`.</summary>
        public bool HasStorage { get; private set; }

        /// <summary>Whether it is a child that is made with its owner.</summary>
        public bool IsStrict => Shape.Code == Code.NonNullPointer && Owner.IsModel;

        /// <summary>Whether it is marked `readonly` or `const`.</summary>
        public bool IsReadOnly { get; private set; }

        /// <summary>The owner in `const(Owner)`, or null.</summary>
        public TypeDescription ConstOwner { get; private set; }

        /// <summary>Whether it is marked `transient`.</summary>
        public bool IsTransient { get; private set; }

        /// <summary>Whether it is marked `deprecated`.</summary>
        public bool IsDeprecated { get; private set; }

        /// <summary>Its type and name.</summary>
        public override string ToString() => $"{Type} {Name}";

        internal void Mark(Attributes given)
        {
            IsEvent = given.Value("event") != null;
            EventName = string.Intern(given.Value("event") ?? EventName);
            (Bubbles, HasStorage) = (given.Has("bubbles"), given.Has("storage"));
            (IsReadOnly, ConstOwner) = (given.Has("readonly"), given.Type("const"));
            (IsTransient, IsDeprecated) = (given.Has("transient"), given.Has("deprecated"));
            Needs = given.Values("needs");
            Property = new PropertyChangedEventArgs(given.Value("property") ?? Name);
        }
    }

    /// <summary>What the schema says of a link.</summary>
    public sealed class LinkDescription
    {
        internal LinkDescription(FieldDescription field, Attributes given)
        {
            (Field, Target, Root) = (field, given.Type("to"), given.Type("from"));
            Path = Array.AsReadOnly(given.Values("path"));
            (IsInPackage, IsNullable) = (given.Has("package"), given.Has("nullable"));
        }

        /// <summary>The field that holds the key or keys.</summary>
        public FieldDescription Field { get; }

        /// <summary>The type that it leads to.</summary>
        public TypeDescription Target { get; }

        /// <summary>The type that its path starts at; null if it has no path.</summary>
        public TypeDescription Root { get; }

        /// <summary>The fields from the root to the map.</summary>
        public IReadOnlyList<string> Path { get; }

        /// <summary>Whether it leads into the attached package.</summary>
        public bool IsInPackage { get; }

        /// <summary>Whether it gives null when it is broken.</summary>
        public bool IsNullable { get; }
    }
}
