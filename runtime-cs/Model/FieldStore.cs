namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections;
    using System.Collections.Generic;

    /// <summary>What a node's collection or child field holds. Every write replaces a range of it.</summary>
    internal sealed class FieldStore
    {
        public readonly ModelNode Owner;
        public readonly FieldDescription Field;

        /// <summary>A map's keys, in order; otherwise null.</summary>
        public readonly List<object> Keys;

        /// <summary>A single child field has none or one.</summary>
        public readonly List<object> Items = new List<object>();

        /// <summary>The typed collection that the program sees.</summary>
        public object Facade;
        public ChildSum Sums;

        /// <summary>Counts changes, so that an enumerator notices one.</summary>
        public int Version;

        public FieldStore(ModelNode owner, FieldDescription field)
        {
            (Owner, Field) = (owner, field);
            if (field.Shape.Code == Code.Map) Keys = new List<object>();
        }

        public ModelNode Single => Items.Count == 0 ? null : (ModelNode)Items[0];

        /// <summary>A key's index, or the complement of where it would go.</summary>
        public int Find(object key)
        {
            int low = 0;
            for (int high = Keys.Count; low < high;)
            {
                int middle = (int)((uint)(low + high) >> 1);
                int order = MapKeys.Compare(Field.Shape.Key, Keys[middle], key);
                if (order == 0) return middle;
                if (order < 0) low = middle + 1;
                else high = middle;
            }
            return ~low;
        }

        /// <summary>A new list or dictionary that shares the items, or the single child.</summary>
        public object Snapshot()
        {
            if (!Field.IsCollection) return Single;
            if (Keys is null)
            {
                IList list = Field.Shape.Maker.NewList(Items.Count);
                for (int i = 0; i < Items.Count; i++) list[i] = Items[i];
                return list;
            }
            IDictionary map = Field.Shape.Maker.NewDictionary();
            for (int i = 0; i < Items.Count; i++) map.Add(Keys[i], Items[i]);
            return map;
        }

        /// <summary>The field's document, from those of its children.</summary>
        public Document Gather(Entries children)
        {
            if (Keys != null) return Document.Map(children);
            if (Field.IsCollection) return Document.List(children.ConvertAll(child => child.Value));
            return children.Count == 0 ? default : children[0].Value;
        }

        /// <summary>A program's write of everything. The arrays become the store's to change.</summary>
        public void Assign(object[] keys, object[] items)
        {
            Owner.Guard(Field);
            if (keys != null) OrderKeys(keys, items);
            Splice(0, Items.Count, keys, items);
        }

        /// <summary>A program's write of a range. Values in `items` are replaced by their copies.</summary>
        public void Splice(int at, int count, Span<object> keys, Span<object> items)
        {
            Owner.Guard(Field);
            CheckKeys(keys);
            if (Field.HoldsChildren) CheckChildren(at, count, items);
            else foreach (ref object item in items) item = Values.Copy(Field.Element, item);
            Outbox outbox = MayBeHeard(at, items) ? new Outbox() : null;
            Commit(at, count, keys, items, outbox);
            outbox?.Send();
        }

        /// <summary>Replaces a range with no checks, and puts any events into the outbox if there is one.</summary>
        public void Commit(int at, int count, Span<object> keys, Span<object> items, Outbox outbox)
        {
            if (Holds(at, count, keys, items)) return;
            bool stores = outbox != null && Field.HasStorage;
            object previous = stores ? Snapshot() : null;
            if (Field.HoldsChildren) Relink(at, count, keys, items, outbox);
            else Replace(at, count, keys, items);
            Version++;
            Owner.MarkChanged();
            Owner.ForgetLinks();
            outbox?.Add(new Occurrence<object>(Owner, Field, previous, stores ? Snapshot() : null));
        }

        /// <summary>Notes that a child's hash or key may differ, or that it came or left.</summary>
        public void Touch(ModelNode child)
        {
            for (ChildSum sum = Sums; sum != null; sum = sum.Next)
                if (sum.Touch(child) > Items.Count + 16) Sums = null;
        }

        private static void Replace(List<object> list, int at, int count, Span<object> items)
        {
            if (count > items.Length) list.RemoveRange(at + items.Length, count - items.Length);
            else if (count + 1 == items.Length) list.Insert(at + count, null);
            else if (count < items.Length) list.InsertRange(at + count, new object[items.Length - count]);
            for (int i = 0; i < items.Length; i++) list[at + i] = items[i];
        }

        private void Replace(int at, int count, Span<object> keys, Span<object> items)
        {
            if (Keys != null) Replace(Keys, at, count, keys);
            Replace(Items, at, count, items);
        }

        private bool Holds(int at, int count, Span<object> keys, Span<object> items)
        {
            if (count != items.Length) return false;
            for (int i = 0; i < count; i++)
            {
                if (!Values.Same(Field.Element, Items[at + i], items[i])) return false;
                if (Keys != null && !Values.Same(Field.Shape.Key, Keys[at + i], keys[i])) return false;
            }
            return true;
        }

        private void Relink(int at, int count, Span<object> keys, Span<object> items, Outbox outbox)
        {
            // Those that stay are told from those that leave by a mark, which saves making a set.
            foreach (ModelNode child in items) child._isStaying = child._store == this;
            for (int i = at; i < at + count; i++)
            {
                var child = (ModelNode)Items[i];
                if (child._isStaying) continue;
                outbox?.AddRemoval(child);
                (child._store, child._key) = (null, null);
                Touch(child);
            }
            Replace(at, count, keys, items);
            int end = Keys is null && count != items.Length ? Items.Count : at + items.Length;
            for (int i = at; i < end; i++)
            {
                var child = (ModelNode)Items[i];
                bool isMoved = Keys is null ? child._index != i : !Values.Same(Field.Shape.Key, child._key, Keys[i]);
                (child._index, child._key) = (i, Keys?[i]);
                if (child._store != this || isMoved) Touch(child);
                if (child._store == this && isMoved) outbox?.Add(new Occurrence(ModelEvent.NameChanged, child));
            }
            foreach (ModelNode child in items)
            {
                if (child._store == this) continue;
                child.Join(this);
                outbox?.AddArrival(child);
            }
            foreach (ModelNode child in items) child._isStaying = false;
        }

        public void OrderKeys<T>(object[] keys, T[] items)
        {
            CheckKeys(keys);
            if (!MapKeys.Sort(Field.Shape.Key, keys, items))
                throw Owner.Refusal(ModelReason.BadKey, Field, "a key comes twice");
        }

        public void CheckKeys(Span<object> keys)
        {
            foreach (object key in keys)
                if (!MapKeys.FitsPath(Field.Shape.Key, key))
                    throw Owner.Refusal(ModelReason.BadKey, Field, $"'{key}' is not of A-Z, a-z, 0-9, _ and -");
            foreach (ref object key in keys) key = Values.Copy(Field.Shape.Key, key);
        }

        public void CheckChildren(int at, int count, Span<object> items)
        {
            HashSet<DataObject> seen = items.Length > 1 ? new HashSet<DataObject>(new Identity()) : null;
            foreach (object item in items)
            {
                if (item is not ModelNode { _type: { } type } child || !type.IsA(Field.Element.Class))
                    throw Owner.Refusal(ModelReason.WrongType, Field, $"{item ?? "null"} is no {Field.Element.Text}");
                bool isHere = child._store == this;
                int index = !isHere ? at : Keys is null ? child._index : Find(child._key);
                if (seen?.Add(child) == false || (isHere && (index < at || index >= at + count)))
                    throw Owner.Refusal(ModelReason.HasParent, Field, "a child would be there twice");
                if (!isHere) Owner.CheckAdoption(Field, child);
            }
        }

        /// <summary>False only if no event of a write from this index on could reach a listener.</summary>
        private bool MayBeHeard(int at, Span<object> items)
        {
            if (!Field.HoldsChildren) return Owner.MayHear(Field.Bubbles);
            if (Owner.MayHear(above: true)) return true;
            foreach (ModelNode child in items)
                if (child.HasListenersBelow()) return true;
            // Looking through a long tail would cost more than the events that it saves.
            if (Items.Count - at > 8) return true;
            for (int i = at; i < Items.Count; i++)
                if (((ModelNode)Items[i]).HasListenersBelow()) return true;
            return false;
        }
    }
}
