namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Numerics;
    using System.Runtime.CompilerServices;
    using System.Runtime.ExceptionServices;
    using System.Runtime.InteropServices;
    using Internal;

    // What generated properties call. A field goes by its position, the base's first.
    public abstract unsafe partial class ModelNode : IValues
    {
        private const int ShortcutFields = WideField.Count;

        /// <summary>The description of the generated class.</summary>
        protected virtual TypeDescription NodeType => null;

        object IValues.Read(int field) => ReadValue(field);

        void IValues.Store(int field, object value) => StoreValue(field, value);

        void IValues.RunHook(bool loaded) => RunHook(loaded);

        /// <summary>A field that is no collection or child, boxed.</summary>
        protected virtual object ReadValue(int field) => _slots[field];

        /// <summary>Sets such a field unseen.</summary>
        protected virtual void StoreValue(int field, object value) => _slots[field] = value;

        /// <summary>Calls the partial methods `OnLoaded` or `OnInit`, the base's first.</summary>
        protected virtual void RunHook(bool loaded)
        {
        }

        /// <summary>Makes the strict children, and runs the `OnInit` hooks.</summary>
        protected void BeginNode() => this.Begin(runsHooks: true);

        /// <summary>Gives a new node a default, or what a view has.</summary>
        protected void FillSlot(int field, object value, Conversion conversion)
        {
            if (_slots[field] is not FieldStore store) _slots[field] = value;
            else if (conversion is null) this.Commit(store.Field, Contents.Of(store.Field, value), null);
            else conversion.Trees.Add(store, Contents.Of(store.Field, value));
        }

        /// <inheritdoc/>
        protected override object[] ListFields(out SchemaInfo schema, out int type) => ListNode(out schema, out type);

        /// <summary>`ListFields`, for a node whose base is no model.</summary>
        protected object[] ListNode(out SchemaInfo schema, out int type)
        {
            (schema, type) = (_type.Catalog.Schema, _type.Struct.Id);
            return Array.ConvertAll(_type.AllFields, field => Values.Copy(field.Shape, this.Peek(field)));
        }

        /// <summary>A single child.</summary>
        protected T ChildIn<T>(int field) where T : ModelNode => (T)((FieldStore)_slots[field]).Single;

        /// <summary>A struct, a curve, a file or an inner container.</summary>
        protected Frozen<T> FrozenIn<T>(int field) where T : class =>
            new Frozen<T>(_slots[field], _type.AllFields[field].Shape);

        /// <summary>An array.</summary>
        protected ModelList<T> ListIn<T>(int field)
        {
            var store = (FieldStore)_slots[field];
            return (ModelList<T>)(store.Facade ??= new ModelList<T>(store));
        }

        /// <summary>A map.</summary>
        protected ModelMap<TKey, TValue> MapIn<TKey, TValue>(int field)
        {
            var store = (FieldStore)_slots[field];
            return (ModelMap<TKey, TValue>)(store.Facade ??= new ModelMap<TKey, TValue>(store));
        }

        /// <summary>The node or frozen struct that a key leads to.</summary>
        protected T LinkTarget<T>(int field) => Links.One<T>(this, field, Links.Stored<T>.Convert);

        /// <summary>Those that an array of keys leads to.</summary>
        protected IReadOnlyList<T> LinkTargets<T>(int field) => Links.All<T>(this, field, Links.Stored<T>.Convert);

        /// <summary>The view that a key leads to.</summary>
        protected T LinkView<T>(int field) where T : struct, IView<T> =>
            Links.One(this, field, Links.Viewed<T>.Convert);

        /// <summary>Those that an array of keys leads to.</summary>
        protected IReadOnlyList<T> LinkViews<T>(int field) where T : struct, IView<T> =>
            Links.All(this, field, Links.Viewed<T>.Convert);

        /// <summary>Writes a single child or a boxed value.</summary>
        protected void WriteSlot(int field, object value)
        {
            if (_slots[field] is FieldStore store)
            {
                store.Splice(0, store.Items.Count, default, MemoryMarshal.CreateSpan(ref value, value is null ? 0 : 1));
                return;
            }
            FieldDescription written = _type.AllFields[field];
            this.Guard(written);
            Outbox outbox = this.MayHear(written.Bubbles) ? new Outbox() : null;
            this.Commit(written, Values.Copy(written.Shape, value), outbox);
            outbox?.Send();
        }

        /// <summary>Writes a number, an enum or a vector. `stores` says whether it has `event-storage`.</summary>
        [MethodImpl(Raw.Inline)]
        protected void WriteValue<T>(int field, ref T stored, T value, bool stores = false) where T : unmanaged
        {
            if (field >= ShortcutFields || sizeof(T) > 8 || !HasShortcut(field))
            {
                WritePlain(field, ref stored, value);
                return;
            }
            T previous = stored;
            if (Same(previous, value)) return;
            stored = value;
            _soleListener(ModelEvent.Sole<T>(this, field, stores, BitsOf(previous), BitsOf(value)));
        }

        /// <summary>Writes an optional number, enum or vector.</summary>
        protected void WriteValue<T>(int field, ref T? stored, T? value) where T : unmanaged => Write(
            field, ref stored, value,
            stored.HasValue == value.HasValue && Same(stored.GetValueOrDefault(), value.GetValueOrDefault()),
            value is not T present || _type.AllFields[field].Shape.Item.Admits(BitsOf(present)));

        /// <summary>Writes text.</summary>
        protected void WriteValue(int field, ref string stored, string value) => Write(
            field, ref stored, value, stored == value,
            value != null || _type.AllFields[field].Shape.Code == Code.Optional);

        /// <summary>Writes a name.</summary>
        protected void WriteValue(int field, ref Name stored, Name value) =>
            Write(field, ref stored, value, stored.ToString() == value.ToString());

        /// <summary>Writes an optional name.</summary>
        protected void WriteValue(int field, ref Name? stored, Name? value) =>
            Write(field, ref stored, value, stored?.ToString() == value?.ToString());

        /// <summary>Writes a bigint.</summary>
        protected void WriteValue(int field, ref BigInteger stored, BigInteger value) =>
            Write(field, ref stored, value, stored == value);

        /// <summary>Writes an optional bigint.</summary>
        protected void WriteValue(int field, ref BigInteger? stored, BigInteger? value) =>
            Write(field, ref stored, value, stored == value);

        /// <summary>The first eight bytes at most.</summary>
        [MethodImpl(Raw.Inline)]
        private static ulong BitsOf<T>(T value) where T : unmanaged =>
            sizeof(T) == 1 ? *(byte*)&value
            : sizeof(T) == 2 ? *(ushort*)&value
            : sizeof(T) == 4 ? *(uint*)&value
            : *(uint*)&value | (ulong)((uint*)&value)[1] << 32;

        [MethodImpl(Raw.Inline)]
        private static bool Same<T>(T a, T b) where T : unmanaged =>
            sizeof(T) == 4 ? *(uint*)&a == *(uint*)&b
            : sizeof(T) <= 8 ? BitsOf(a) == BitsOf(b)
            : new ReadOnlySpan<byte>(&a, sizeof(T)).SequenceEqual(new ReadOnlySpan<byte>(&b, sizeof(T)));

        /// <summary>Whether the bit is set and no scope is open, in one comparison.</summary>
        [MethodImpl(Raw.Inline)]
        private bool HasShortcut(int bit) => ((int)(_shortcuts >> bit) & 1) > Scopes.OpenCount;

        [MethodImpl(MethodImplOptions.NoInlining)]
        private void WritePlain<T>(int field, ref T stored, T value) where T : unmanaged
        {
            if (field < ShortcutFields && HasShortcut(ShortcutFields + field))
            {
                stored = value;
                return;
            }
            FieldDescription written = _type.AllFields[field];
            Write(field, ref stored, value, Same(stored, value), written.Shape.Admits(BitsOf(value)));
            if (field >= ShortcutFields || written.Shape.Code is Code.Enum or Code.Subtype) return;
            if (sizeof(T) <= 8) Bits<T>.Decode ??= bits => *(T*)&bits;
            TryShortcut(written);
        }

        private void Write<T>(int field, ref T stored, T value, bool isSame, bool fits = true)
        {
            FieldDescription written = _type.AllFields[field];
            this.Guard(written);
            if (!fits) throw Values.WrongType(written.Shape, value);
            if (isSame) return;
            T previous = stored;
            stored = value;
            this.MarkChanged();
            if (written.IsLinkKey) this.ForgetLinks();
            if (!IsHeard(written)) return;
            ExceptionDispatchInfo failure = null;
            new Occurrence<T>(this, written, previous, value).Send(ref failure);
            failure?.Throw();
        }

        private bool IsHeard(FieldDescription field)
        {
            for (ModelNode node = this; node != null; node = field.Bubbles ? node.Parent : null)
                foreach (Binding binding in node._bindings)
                    if (binding.Hears(field.EventName, field, null, node == this)) return true;
            return Scopes.IsDeferring;
        }

        /// <summary>
        /// Lets later writes skip all bookkeeping, if this one left none to do. Whatever could bring some back, such as
        /// a flush, a hash, a binding or a new parent, clears `_shortcuts`.
        /// </summary>
        private void TryShortcut(FieldDescription field)
        {
            if (!_isChanged || _hashes != null || field.IsReadOnly || field.IsLinkKey) return;
            if (field.Bubbles && _store != null) return;
            for (FieldStore above = _store; above != null; above = above.Owner._store)
                if (above.Field.IsReadOnly) return;
            Action<ModelEvent> listener = null;
            foreach (Binding binding in _bindings)
            {
                if (!binding.Hears(field.EventName, field, null, isTarget: true)) continue;
                if (listener != null) return;
                listener = binding.Listener;
            }
            if (listener != null && !ReferenceEquals(listener, _soleListener))
                (_shortcuts, _soleListener) = (_shortcuts >> ShortcutFields << ShortcutFields, listener);
            _shortcuts |= 1UL << (listener is null ? ShortcutFields : 0) + field.Index;
        }
    }
}
