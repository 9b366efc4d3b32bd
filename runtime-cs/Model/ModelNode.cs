namespace Polyglot.Runtime
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.ComponentModel;
    using System.Globalization;
    using Internal;

    /// <summary>
    /// The base of every generated `model` class: a node of an observable tree, which belongs to one thread at a time.
    /// A refusal is a <see cref="ModelException"/>.
    /// </summary>
    public abstract partial class ModelNode : DataObject, INotifyPropertyChanged
    {
        // Internal, yet named as private: a schema's fields start with a capital, so none can hide these.

        /// <summary>Null in a struct that is no model, and derives from this only for the sake of a subtype.</summary>
        internal readonly TypeDescription _type;

        /// <summary>By field: a `FieldStore` or a frozen value. The generated class holds the others.</summary>
        internal readonly object[] _slots;

        /// <summary>The parent's field that holds it, and its key in a map or index in an array.</summary>
        internal FieldStore _store;
        internal object _key;
        internal int _index;
        internal Binding[] _bindings = Array.Empty<Binding>();

        /// <summary>
        /// The low half marks the fields whose write needs nothing but a call of `_soleListener`, and the high half
        /// those that need nothing at all.
        /// </summary>
        internal ulong _shortcuts;
        internal Action<ModelEvent> _soleListener;
        internal bool _isChanged, _isStaying;
        internal NodeHash _hashes;
        internal LinkState _links;

        /// <summary>Gives the node its empty collections. The generated constructor does the rest.</summary>
        protected ModelNode()
        {
            _type = NodeType;
            if (_type is null) return;
            _slots = new object[_type.AllFields.Length];
            foreach (FieldDescription field in _type.AllFields)
                if (field.IsCollection || field.HoldsChildren) _slots[field.Index] = new FieldStore(this, field);
        }

        /// <summary>Tells of each field that comes to differ, whether or not it is marked `event`.</summary>
        public event PropertyChangedEventHandler PropertyChanged
        {
            add
            {
                if (value is null) return;
                new Binding { Handler = value }.Attach(this, sent => value(this, sent.Field.Property));
            }
            remove => Array.FindLast(_bindings, binding => value != null && value.Equals(binding.Handler))?.Dispose();
        }

        /// <summary>The node that holds it, or null.</summary>
        public ModelNode Parent => _store?.Owner;

        /// <summary>The topmost node if its type is marked `root`; otherwise null.</summary>
        public ModelNode Root => this.Top() is { _type: { IsRoot: true } } top ? top : null;

        /// <summary>Its key or index in a collection, or else its field's name. Empty with no parent.</summary>
        public string Key =>
            _store is null ? ""
            : _store.Keys != null ? MapKeys.TextOf(_store.Field.Shape.Key, _key)
            : _store.Field.IsCollection ? _index.ToString(CultureInfo.InvariantCulture)
            : _store.Field.Name;

        /// <summary>The name of the collection that holds it, or empty.</summary>
        public string Collection => _store?.Field.IsCollection == true ? _store.Field.Name : "";

        /// <summary>Its collection and key, such as `Characters.alice`.</summary>
        public string FullKey => Collection.Length == 0 ? Key : $"{Collection}.{Key}";

        /// <summary>The full keys from below the topmost node, such as `Battle.Characters.alice`.</summary>
        public string Path => Parent?.Parent is null ? FullKey : $"{Parent.Path}.{FullKey}";

        /// <summary>Its type's name, fields and links.</summary>
        public TypeDescription Describe() => Fields.TypeOf(this);

        /// <summary>The node at a path from this one, or null.</summary>
        public ModelNode Descend(string path) => Model().Find(path);

        /// <summary>Listens to the events of a name that reach this node, until the result is disposed.</summary>
        public IDisposable Bind(string name, Action<ModelEvent> listener, bool immediate = false) =>
            new Binding { Name = name ?? throw new ArgumentNullException(nameof(name)), IsImmediate = immediate }
                .Attach(this, listener);

        /// <summary>Listens to one of this node's own fields, even one that is not marked `event`.</summary>
        public IDisposable BindField(string field, Action<ModelEvent> listener, bool immediate = false) =>
            new Binding { Field = Model()._type.Field(field), IsImmediate = immediate }.Attach(this, listener);

        /// <summary>Sends `Changed` to each node from here down that changed since its last flush.</summary>
        public void Flush()
        {
            if (!_isChanged) return;
            var outbox = new Outbox();
            this.Settle(outbox);
            outbox.Send();
        }

        /// <summary>Gives every field its default, with the usual events, and runs the `OnInit` hooks.</summary>
        public void Reset()
        {
            Model().Guard(null);
            var loader = new TreeLoader(new ValueReader(), resets: true);
            loader.Plan(this, null, patch: false);
            loader.Finish(null);
        }

        /// <summary>A deep copy of the same type, with no parent, listeners or package. It runs no hook.</summary>
        public ModelNode Copy() => Model().Clone();

        /// <summary>Makes it equal to another node of its type as loading does, with events for what differs.</summary>
        public void Assign(ModelNode other)
        {
            if (other?._type != Model()._type)
                throw this.Refusal(ModelReason.WrongType, null, $"{other?.ToString() ?? "null"} is of another type");
            this.LoadDocument(other.ToDocument());
        }

        /// <summary>A field's value or child. A struct or container is a copy, in a plain class's form.</summary>
        public object Get(string field)
        {
            FieldDescription found = Model()._type.Field(field);
            return Values.Copy(found.Shape, this.Peek(found));
        }

        /// <summary>Writes a field, as far as the guards allow. It takes what <see cref="Get"/> gives.</summary>
        public void Set(string field, object value)
        {
            FieldDescription found = Model()._type.Field(field);
            if (!found.IsCollection) WriteSlot(found.Index, value);
            else if (found.Shape.Code == Code.Map && value is IDictionary map)
                this.StoreOf(found).Assign(Contents.Boxed(map.Keys), Contents.Boxed(map.Values));
            else if (found.Shape.Code == Code.Array && value is IEnumerable items and not string)
                this.StoreOf(found).Assign(null, Contents.Boxed(items));
            else
            {
                this.Guard(found);
                throw Values.WrongType(found.Shape, value);
            }
        }

        /// <summary>Gives the package that links lead into while this node is topmost; null takes it away.</summary>
        public void AttachPackage(PackageBase package)
        {
            if (package != null && package.Fingerprint != Model()._type.Catalog.Schema.Fingerprint)
                throw new ArgumentException("The package belongs to another schema than the node.", nameof(package));
            (_links ??= new LinkState()).Package = package;
            this.ForgetLinks();
        }

        /// <summary>Each broken link from here down that is not `nullable`.</summary>
        public IReadOnlyList<(string Path, string Field, string Key)> Validate() => Links.Broken(Model());

        /// <summary>A hash of all from here down that these groups have. It is the same in every language.</summary>
        public ulong ContentHash(params string[] groups) => new Hasher(new Audience(groups)).Hash(Model());

        /// <summary>Its type and path.</summary>
        public override string ToString() => _store is null ? Describe().Name : $"{_type.Name} {Path}";

        /// <summary>Opens the guards on this node's own fields, and those of `const` that name its type.</summary>
        protected IDisposable Unlocked() => Scopes.Unlock(Model());

        private ModelNode Model() =>
            _type is null ? throw new InvalidOperationException($"{Describe().Name} is not a model.") : this;
    }
}
