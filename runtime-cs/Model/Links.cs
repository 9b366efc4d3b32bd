namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>What a node keeps for links.</summary>
    internal sealed class LinkState
    {
        public PackageBase Package;

        /// <summary>In a topmost node: shared by all results in its tree, until a write could alter one.</summary>
        public Links.Era Era;

        /// <summary>By key field.</summary>
        public (Links.Era Era, object Result)[] Cache;
    }

    /// <summary>Resolves links, and caches their results.</summary>
    internal static class Links
    {
        public static void ForgetLinks(this ModelNode node)
        {
            if (node.Top()._links is not { Era: { } era } state) return;
            (era.IsOver, state.Era) = (true, null);
        }

        public static T One<T>(ModelNode node, int field, Func<object, T> convert)
        {
            if (Cached(node, field) is Result<T> cached) return cached.Value;
            LinkDescription link = node._type.LinkOf(field);
            return Remember(node, field, convert(Follow(node, link, node.Peek(link.Field))));
        }

        public static IReadOnlyList<T> All<T>(ModelNode node, int field, Func<object, T> convert) =>
            Cached(node, field) is Result<IReadOnlyList<T>> cached ? cached.Value : FollowAll(node, field, convert);

        public static List<(string Path, string Field, string Key)> Broken(ModelNode top)
        {
            var broken = new List<(string, string, string)>();
            foreach (ModelNode node in top.Subtree())
                foreach (LinkDescription link in node._type.Links)
                {
                    FieldDescription field = link.Field;
                    if (link.IsNullable) continue;
                    foreach (object key in field.IsCollection ? node.StoreOf(field).Items : new() { node.Peek(field) })
                        if (key != null && Resolve(node, link, TextOf(link, key)) is null)
                            broken.Add((node.Path, field.Name, TextOf(link, key)));
                }
            return broken;
        }

        private static IReadOnlyList<T> FollowAll<T>(ModelNode node, int field, Func<object, T> convert)
        {
            LinkDescription link = node._type.LinkOf(field);
            List<T> targets = node.StoreOf(link.Field).Items.ConvertAll(key => convert(Follow(node, link, key)));
            return Remember<IReadOnlyList<T>>(node, field, targets.AsReadOnly());
        }

        private static object Cached(ModelNode node, int field) =>
            node._links?.Cache?[field] is ({ IsOver: false }, var result) ? result : null;

        private static T Remember<T>(ModelNode node, int field, T value)
        {
            Era era = (node.Top()._links ??= new LinkState()).Era ??= new Era();
            LinkState state = node._links ??= new LinkState();
            (state.Cache ??= new (Era, object)[node._slots.Length])[field] = (era, new Result<T> { Value = value });
            return value;
        }

        private static string TextOf(LinkDescription link, object key) =>
            MapKeys.TextOf(link.Field.Shape.Item ?? link.Field.Shape, key);

        private static object Follow(ModelNode node, LinkDescription link, object key)
        {
            if (key is null) return null;
            string text = TextOf(link, key);
            object target = Resolve(node, link, text);
            if (target != null || link.IsNullable) return target;
            throw node.Refusal(ModelReason.BrokenLink, link.Field, $"'{text}' leads to no {link.Target}");
        }

        /// <summary>Keys go by their text, since a link's may be of another width or kind than its target's.</summary>
        private static object Resolve(ModelNode node, LinkDescription link, string text)
        {
            ModelNode holder = node.Top();
            if (link.IsInPackage) return InPackage(holder._links?.Package, link.Target, text);
            if (link.Root is null || !holder._type.IsRoot || !holder._type.IsA(link.Root)) return null;
            FieldStore store = null;
            foreach (string step in link.Path)
            {
                if (store != null) holder = store.Single;
                if (holder is null) return null;
                store = holder.StoreOf(holder._type.Field(step));
            }
            int at = MapKeys.Parse(store.Field.Shape.Key, text) is object key ? store.Find(key) : -1;
            Shape item = store.Field.Element;
            if (at < 0 || !Fields.TypeOf((DataObject)store.Items[at]).IsA(link.Target)) return null;
            return item.IsMutable ? (store.Items[at], item) : store.Items[at];
        }

        private static object InPackage(PackageBase package, TypeDescription target, string text)
        {
            IndexInfo index = target.Struct.Key;
            Shape shape = target.Field(index.Fields[0].Name).Shape;
            if (package is null || MapKeys.Parse(shape, text) is not object key) return null;
            int offset = index.Fields[0].Offset;
            nint at;
            if (index.IsHashed) at = package.Hashed(index, text);
            else if (shape.Type.IsText)
            {
                Search found = package.Sorted(index.Id).Text(offset, shape.Type.Order, text, text);
                at = found.Count == 0 ? 0 : found[0];
            }
            else
            {
                var probe = new IntegerProbe(shape.Boxing.Unbox(key).Low, shape.Size, shape.Type.Order);
                at = package.Sorted(index.Id).Unique(offset, probe);
            }
            if (at == 0) return null;
            int type = (int)package.Image.SectionAt(at, 0, package.Image.ObjectSections).Id;
            return target.Catalog[type].IsA(target) ? new ObjectView(package, at, type) : (object)null;
        }

        public sealed class Era
        {
            public bool IsOver;
        }

        /// <summary>Types a target in the tree: a node, or a struct with its shape.</summary>
        public static class Stored<T>
        {
            public static readonly Func<object, T> Convert = target =>
                target is ValueTuple<object, Shape> value ? Values.Expose<T>(value.Item2, value.Item1)
                : target is T typed ? typed
                : default;
        }

        /// <summary>Types a target in a package.</summary>
        public static class Viewed<T> where T : struct, IView<T>
        {
            public static readonly Func<object, T> Convert = target =>
                target is ObjectView any && any.TryCast(out T view) ? view : default;
        }

        private sealed class Result<T>
        {
            public T Value;
        }
    }
}
