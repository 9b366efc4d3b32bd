namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.ExceptionServices;

    /// <summary>An event on its way. Its route is fixed when it is made.</summary>
    internal class Occurrence
    {
        public readonly string Name;
        public readonly ModelNode Target;
        public readonly FieldDescription Field;

        /// <summary>For `Added` and `Removed`, the field that the child came to or left.</summary>
        public readonly FieldStore Store;
        public bool IsStopped, IsStoppedNow;
        private readonly ModelNode[] _ancestors = Array.Empty<ModelNode>();

        public Occurrence(string name, ModelNode target, FieldStore store = null, FieldDescription field = null)
        {
            (Name, Target, Store, Field) = (name, target, store, field);
            if (target.Parent is null || (store is null && field?.Bubbles != true)) return;
            _ancestors = new ModelNode[target.Depth() - 1];
            for (int i = 0; i < _ancestors.Length; i++) _ancestors[i] = target = target.Parent;
        }

        public virtual object Stored(bool previous) => null;

        /// <summary>Delivers it at once, or else to immediate listeners now and to the others later.</summary>
        public void Send(ref ExceptionDispatchInfo failure)
        {
            bool waits = Scopes.IsDeferring;
            if (waits) Scopes.Waiting.Add(this);
            Deliver(waits ? true : (bool?)null, ref failure);
        }

        /// <summary>One round: to the listeners that are or are not immediate, or to all.</summary>
        public void Deliver(bool? immediate, ref ExceptionDispatchInfo failure)
        {
            object unlocked = Scopes.OpenCount == 0 ? null : Scopes.Unlocked;
            if (unlocked != null) Scopes.Unlocked = null;
            IsStopped = IsStoppedNow = false;
            for (int level = -1; level < _ancestors.Length && !IsStopped; level++)
            {
                ModelNode current = level < 0 ? Target : _ancestors[level];
                foreach (Binding binding in current._bindings)
                {
                    if (IsStoppedNow || binding.IsImmediate == !immediate) continue;
                    if (!binding.Hears(Name, Field, Store, isTarget: level < 0)) continue;
                    try
                    {
                        binding.Listener?.Invoke(new ModelEvent(current, this));
                    }
                    catch (Exception error)
                    {
                        failure ??= ExceptionDispatchInfo.Capture(error);
                    }
                }
            }
            if (unlocked != null) Scopes.Unlocked = unlocked;
        }
    }

    /// <summary>A field's event.</summary>
    internal sealed class Occurrence<T> : Occurrence
    {
        public readonly T Previous, Value;

        public Occurrence(ModelNode target, FieldDescription field, T previous, T value)
            : base(field.EventName, target, null, field) => (Previous, Value) = (previous, value);

        public override object Stored(bool previous) => previous ? Previous : Value;
    }

    /// <summary>The events of one write, in order. They are sent after all its changes are made.</summary>
    internal sealed class Outbox
    {
        private readonly List<Occurrence> _events = new List<Occurrence>();

        public void Add(Occurrence occurrence) => _events.Add(occurrence);

        /// <summary>For a child that is about to leave.</summary>
        public void AddRemoval(ModelNode child)
        {
            Add(new Occurrence(ModelEvent.Removed, child, child._store));
            Add(new Occurrence(ModelEvent.RemovedFromParent, child));
            AddBelow(child, ModelEvent.RemovedFromRoot);
        }

        /// <summary>For a child that just came.</summary>
        public void AddArrival(ModelNode child)
        {
            Add(new Occurrence(ModelEvent.AddedToParent, child));
            AddBelow(child, ModelEvent.AddedToRoot);
            Add(new Occurrence(ModelEvent.Added, child, child._store));
        }

        /// <summary>Delivers all, and then throws what the first listener to fail threw.</summary>
        public void Send(bool isLate = false)
        {
            ExceptionDispatchInfo failure = null;
            foreach (Occurrence occurrence in _events)
            {
                if (isLate) occurrence.Deliver(immediate: false, ref failure);
                else occurrence.Send(ref failure);
            }
            failure?.Throw();
        }

        private void AddBelow(ModelNode child, string name)
        {
            if (child.Root is null) return;
            foreach (ModelNode node in child.Subtree()) Add(new Occurrence(name, node));
        }
    }

    /// <summary>A listener at a node. With no name, it hears the node's own field, or all of them.</summary>
    internal sealed class Binding : IDisposable
    {
        public string Name;
        public FieldDescription Field;
        public FieldStore Store;
        public bool IsImmediate;

        /// <summary>For `PropertyChanged`, the handler that it stands for.</summary>
        public Delegate Handler;
        private ModelNode _node;

        /// <summary>Null once it is unbound.</summary>
        public Action<ModelEvent> Listener { get; private set; }

        public bool Hears(string name, FieldDescription field, FieldStore store, bool isTarget) => Name is null
            ? isTarget && field != null && (Field is null || Field == field)
            : Name == name && (Store is null ? field is null || field.IsEvent : Store == store);

        /// <summary>Makes a new array, so a delivery under way keeps the one that it began with.</summary>
        public Binding Attach(ModelNode node, Action<ModelEvent> listener)
        {
            Listener = listener ?? throw new ArgumentNullException(nameof(listener));
            Binding[] bindings = node._bindings;
            Array.Resize(ref bindings, bindings.Length + 1);
            bindings[bindings.Length - 1] = this;
            (_node, node._bindings, node._shortcuts) = (node, bindings, 0);
            return this;
        }

        public void Dispose()
        {
            if (_node is null) return;
            _node._bindings = Array.FindAll(_node._bindings, other => other != this);
            (_node._shortcuts, _node._soleListener) = (0, null);
            (_node, Listener) = (null, null);
        }
    }
}
