namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>Operations on nodes. As members, their names could clash with a schema's fields.</summary>
    /// <remarks>Recursion is bounded by <see cref="MaxDepth"/>.</remarks>
    internal static class Tree
    {
        public const int MaxDepth = 64;

        public static FieldStore StoreOf(this ModelNode node, FieldDescription field) =>
            (FieldStore)node._slots[field.Index];

        /// <summary>A field's value, which the caller must not change. A collection's is a snapshot.</summary>
        public static object Peek(this ModelNode node, FieldDescription field) =>
            node._slots[field.Index] is FieldStore store ? store.Snapshot() : ((IValues)node).Read(field.Index);

        /// <summary>Stores a value or `Contents` with no checks, if it differs.</summary>
        public static void Commit(this ModelNode node, FieldDescription field, object value, Outbox outbox)
        {
            if (value is Contents contents)
            {
                FieldStore store = node.StoreOf(field);
                store.Commit(0, store.Items.Count, contents.Keys, contents.Items, outbox);
                return;
            }
            object previous = node.Peek(field);
            if (Values.Same(field.Shape, previous, value)) return;
            ((IValues)node).Store(field.Index, value);
            node.MarkChanged();
            if (field.IsLinkKey) node.ForgetLinks();
            outbox?.Add(new Occurrence<object>(node, field, previous, value));
        }

        /// <summary>Completes a blank node with its strict children.</summary>
        public static ModelNode Begin(this ModelNode node, bool runsHooks)
        {
            foreach (FieldDescription field in node._type.ChildFields)
            {
                if (!field.IsStrict) continue;
                ModelNode child = node._type.Catalog.CreateBlank(field.Shape.Class.Struct.Id).Begin(runsHooks);
                node.Commit(field, Contents.Of(field, child), null);
            }
            if (runsHooks) node.RunHooks(loaded: false);
            node.Settle();
            return node;
        }

        public static ModelNode Clone(this ModelNode node)
        {
            ModelNode copy = node._type.Catalog.CreateBlank(node._type.Struct.Id);
            foreach (FieldDescription field in node._type.AllFields)
            {
                // Stored values never change in place, so both nodes can hold them.
                if (node._slots[field.Index] is not FieldStore store) copy.Commit(field, node.Peek(field), null);
                else
                {
                    object[] items = store.Items.ToArray();
                    for (int i = 0; field.HoldsChildren && i < items.Length; i++)
                        items[i] = ((ModelNode)items[i]).Clone();
                    copy.Commit(field, new Contents(store.Keys?.ToArray(), items), null);
                }
            }
            copy.Settle();
            return copy;
        }

        public static void RunHooks(this ModelNode node, bool loaded)
        {
            using (Scopes.Unlock(Scopes.Everything)) ((IValues)node).RunHook(loaded);
        }

        public static ModelNode Top(this ModelNode node)
        {
            while (node._store != null) node = node._store.Owner;
            return node;
        }

        /// <summary>How many nodes its path has, the topmost included.</summary>
        public static int Depth(this ModelNode node) => 1 + (node.Parent?.Depth() ?? 0);

        /// <summary>How many nodes the longest path from it down has.</summary>
        public static int Height(this ModelNode node)
        {
            int below = 0;
            foreach (FieldDescription field in node._type.ChildFields)
                foreach (ModelNode child in node.StoreOf(field).Items) below = Math.Max(below, child.Height());
            return below + 1;
        }

        /// <summary>Adds it and every node below it, parents first.</summary>
        public static List<ModelNode> Subtree(this ModelNode node, List<ModelNode> into = null)
        {
            (into ??= new List<ModelNode>()).Add(node);
            foreach (FieldDescription field in node._type.ChildFields)
                foreach (ModelNode child in node.StoreOf(field).Items) child.Subtree(into);
            return into;
        }

        public static bool HasListenersBelow(this ModelNode node)
        {
            foreach (FieldDescription field in node._type.ChildFields)
                foreach (ModelNode child in node.StoreOf(field).Items)
                    if (child.HasListenersBelow()) return true;
            return node._bindings.Length > 0;
        }

        /// <summary>Whether an event here could reach a listener, now or when a deferred scope ends.</summary>
        public static bool MayHear(this ModelNode node, bool above)
        {
            for (; node != null; node = above ? node.Parent : null)
                if (node._bindings.Length > 0) return true;
            return Scopes.IsDeferring;
        }

        public static void CheckAdoption(this ModelNode owner, FieldDescription field, ModelNode child)
        {
            if (child._store != null) throw owner.Refusal(ModelReason.HasParent, field, $"{child} has a parent");
            if (owner.Top() == child) throw owner.Refusal(ModelReason.Cycle, field, "a node cannot be below itself");
            if (child._type.IsRoot) throw owner.Refusal(ModelReason.Root, field, $"{child} is a root");
            if (owner.Depth() + child.Height() > MaxDepth)
                throw owner.Refusal(ModelReason.Depth, field, $"a path would have more than {MaxDepth} nodes");
        }

        /// <summary>Makes a topmost node a child.</summary>
        public static void Join(this ModelNode child, FieldStore store)
        {
            child.ForgetLinks();
            child._store = store;
            child.ForgetShortcuts();
        }

        /// <summary>Refuses a write to a field, or with none a reset, unless every guard is open.</summary>
        public static void Guard(this ModelNode node, FieldDescription field)
        {
            if (field != null && field.IsStrict) throw node.Refusal(ModelReason.Strict, field, "it is a strict child");
            if (field != null && field.IsReadOnly && !Scopes.Opens(node, field))
                throw node.Refusal(ModelReason.ReadOnly, field, "it is readonly");
            for (FieldStore above = node._store; above != null; above = above.Owner._store)
                if (above.Field.IsReadOnly && !Scopes.Opens(above.Owner, above.Field))
                    throw node.Refusal(ModelReason.ReadOnly, field, $"{above.Field.Name} above it is readonly");
        }

        public static ModelException Refusal(
            this ModelNode node, ModelReason reason, FieldDescription field, string fault) =>
            new ModelException(reason, field is null ? $"{node}: {fault}" : $"{field.Name} of {node}: {fault}");

        /// <summary>Notes a change for flushes and hashes. Above a node that has it noted, all have.</summary>
        public static void MarkChanged(this ModelNode node)
        {
            for (; node != null && (!node._isChanged || node._hashes != null); node = node.Parent)
            {
                if (node._hashes != null) node._store?.Touch(node);
                (node._isChanged, node._hashes) = (true, null);
            }
        }

        /// <summary>Makes it and all below it unchanged, with an event for each that was not.</summary>
        public static void Settle(this ModelNode node, Outbox outbox = null)
        {
            if (!node._isChanged) return;
            (node._isChanged, node._shortcuts) = (false, 0);
            foreach (FieldDescription field in node._type.ChildFields)
                foreach (ModelNode child in node.StoreOf(field).Items) child.Settle(outbox);
            outbox?.Add(new Occurrence(ModelEvent.Changed, node));
        }

        public static ModelNode Find(this ModelNode node, string path)
        {
            string[] steps = path.Length == 0 ? Array.Empty<string>() : path.Split('.');
            for (int i = 0; i < steps.Length && node != null; i++)
            {
                FieldDescription field = node._type.FieldNames.Find(steps[i]);
                if (field is null || field.Name != steps[i] || !field.HoldsChildren) return null;
                if (!field.IsCollection) node = node.StoreOf(field).Single;
                else node = ++i < steps.Length ? ChildAt(node.StoreOf(field), steps[i]) : null;
            }
            return node;
        }

        private static ModelNode ChildAt(FieldStore store, string step)
        {
            if (store.Keys is null)
                return MapKeys.Integer(step) is Document index && index.Bits < (ulong)store.Items.Count
                    ? (ModelNode)store.Items[(int)index.Bits]
                    : null;
            Shape shape = store.Field.Shape.Key;
            object key = MapKeys.Parse(shape, step);
            int at = key is null || MapKeys.TextOf(shape, key) != step ? -1 : store.Find(key);
            return at < 0 ? null : (ModelNode)store.Items[at];
        }

        private static void ForgetShortcuts(this ModelNode node)
        {
            node._shortcuts = 0;
            foreach (FieldDescription field in node._type.ChildFields)
                foreach (ModelNode child in node.StoreOf(field).Items) child.ForgetShortcuts();
        }
    }

    /// <summary>Reaches the generated code of a node under names that no field of the schema can hide.</summary>
    internal interface IValues
    {
        object Read(int field);

        void Store(int field, object value);

        void RunHook(bool loaded);
    }
}
