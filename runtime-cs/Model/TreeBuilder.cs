namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>Joins the nodes of a conversion into trees, once all are filled.</summary>
    /// <remarks>A package may be forged, so every rule of the tree is checked.</remarks>
    internal sealed class TreeBuilder
    {
        private readonly List<ModelNode> _nodes = new List<ModelNode>();
        private readonly List<(FieldStore Store, Contents Contents)> _fields = new();
        private ModelException _refusal;

        public void Add(ModelNode node) => _nodes.Add(node);

        public void Add(FieldStore store, Contents contents) => _fields.Add((store, contents));

        /// <summary>After one refusal it always refuses, as the converter would hand out unfinished nodes.</summary>
        public void Finish()
        {
            if (_refusal != null) throw new ModelException(_refusal.Reason, _refusal.Message);
            ModelNode[] nodes = _nodes.ToArray();
            _nodes.Clear();
            var fields = _fields.ToArray();
            _fields.Clear();
            var made = new HashSet<DataObject>(nodes, new Identity());
            try
            {
                foreach ((FieldStore store, Contents contents) in fields)
                    if (store.Field.IsStrict) Join(store, contents);
                RunInitHooks(nodes, made);
                foreach ((FieldStore store, Contents contents) in fields)
                    if (!store.Field.IsStrict) Join(store, contents);
            }
            catch (ModelException refusal)
            {
                _refusal = refusal;
                throw;
            }
            RunHooks(nodes, made, loaded: true);
            foreach (ModelNode node in nodes) node.Settle();
        }

        /// <summary>What the views have wins over what the hooks set.</summary>
        private static void RunInitHooks(ModelNode[] nodes, HashSet<DataObject> made)
        {
            var values = new List<(ModelNode, FieldDescription, object)>();
            foreach (ModelNode node in nodes)
                foreach (FieldDescription field in node._type.AllFields)
                    if (node._slots[field.Index] is not FieldStore) values.Add((node, field, node.Peek(field)));
            RunHooks(nodes, made, loaded: false);
            foreach ((ModelNode node, FieldDescription field, object value) in values) node.Commit(field, value, null);
        }

        private static void RunHooks(ModelNode[] nodes, HashSet<DataObject> made, bool loaded)
        {
            foreach (ModelNode top in Array.FindAll(nodes, node => node.Parent is null))
                foreach (ModelNode node in ChildrenFirst(top, new List<ModelNode>()))
                    if (made.Contains(node)) node.RunHooks(loaded);
        }

        private static void Join(FieldStore store, Contents contents)
        {
            (ModelNode owner, FieldDescription field) = (store.Owner, store.Field);
            store.CheckKeys(contents.Keys);
            if (field.IsStrict && ((ModelNode)contents.Items[0])._type != field.Shape.Class)
                throw owner.Refusal(ModelReason.WrongType, field, $"a strict child must be just a {field.Type}");
            if (field.HoldsChildren) store.CheckChildren(0, store.Items.Count, contents.Items);
            owner.Commit(field, contents, null);
        }

        private static List<ModelNode> ChildrenFirst(ModelNode node, List<ModelNode> into)
        {
            foreach (FieldDescription field in node._type.ChildFields)
                foreach (ModelNode child in node.StoreOf(field).Items) ChildrenFirst(child, into);
            into.Add(node);
            return into;
        }
    }
}
