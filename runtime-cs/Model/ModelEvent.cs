namespace Polyglot.Runtime
{
    using System;
    using System.Runtime.CompilerServices;
    using Internal;

    /// <summary>What a listener is told.</summary>
    public readonly struct ModelEvent
    {
        /// <summary>A child came. It bubbles, and can be bound on one collection.</summary>
        public const string Added = "Added";

        /// <summary>A child left. It bubbles, and can be bound on one collection.</summary>
        public const string Removed = "Removed";

        /// <summary>The node got a parent.</summary>
        public const string AddedToParent = "AddedToParent";

        /// <summary>The node lost its parent.</summary>
        public const string RemovedFromParent = "RemovedFromParent";

        /// <summary>The node came into a tree that has a root.</summary>
        public const string AddedToRoot = "AddedToRoot";

        /// <summary>The node left a tree that has a root.</summary>
        public const string RemovedFromRoot = "RemovedFromRoot";

        /// <summary>The node stayed in its collection under another key.</summary>
        public const string NameChanged = "NameChanged";

        /// <summary>At a flush: something in or below the node came to differ.</summary>
        public const string Changed = "Changed";

        // With a fifth field, .NET would copy the struct for each call, which triples the cost of an event.

        /// <summary>
        /// An `Occurrence`. An event that goes to a sole listener has none, and holds a field's values as bits. Then
        /// this is their type, or null without `event-storage`, and the field's position is the high half of
        /// `_previous`. Values of eight bytes leave no room for that, so for them this is a `WideField`.
        /// </summary>
        private readonly object _source;
        private readonly ulong _previous, _value;

        internal ModelEvent(ModelNode current, Occurrence occurrence) : this(current, occurrence, 0, 0)
        {
        }

        [MethodImpl(Raw.Inline)]
        private ModelEvent(ModelNode current, object source, ulong previous, ulong value)
        {
            Current = current;
            _source = source;
            _previous = previous;
            _value = value;
        }

        /// <summary>The node whose listener is running.</summary>
        public ModelNode Current { get; }

        /// <summary>The node that it happened to.</summary>
        public ModelNode Target => _source is Occurrence occurrence ? occurrence.Target : Current;

        /// <summary>One of the constants here, or a field's `…Changed` constant.</summary>
        public string Name => _source is Occurrence occurrence ? occurrence.Name : Field.EventName;

        /// <summary>The field that changed, or null for a built-in event.</summary>
        public FieldDescription Field => _source is Occurrence occurrence
            ? occurrence.Field
            : Current._type.AllFields[_source is WideField wide ? wide.Index : (int)(_previous >> 32)];

        /// <summary>Opens a scope on this thread in which only `immediate` listeners run at once.</summary>
        /// <remarks>The others run when the outermost scope is disposed.</remarks>
        public static IDisposable Deferred() => Scopes.Defer();

        /// <summary>What the field held before. It needs `event-storage`.</summary>
        /// <typeparam name="T">What `Get` gives for the field, or `object`.</typeparam>
        [MethodImpl(Raw.Inline)]
        public T Previous<T>() => HoldsBitsOf<T>() ? Bits<T>.Value(_previous) : Stored<T>(this, true);

        /// <summary>What the write made the field hold. It needs `event-storage`.</summary>
        /// <typeparam name="T">What `Get` gives for the field, or `object`.</typeparam>
        [MethodImpl(Raw.Inline)]
        public T Value<T>() => HoldsBitsOf<T>() ? Bits<T>.Value(_value) : Stored<T>(this, false);

        /// <summary>Ends the event after the listeners of the current node.</summary>
        public void Stop()
        {
            if (_source is Occurrence occurrence) occurrence.IsStopped = true;
        }

        /// <summary>Ends the event at once.</summary>
        public void StopNow()
        {
            if (_source is Occurrence occurrence) occurrence.IsStopped = occurrence.IsStoppedNow = true;
        }

        /// <summary>A field's event for a sole listener.</summary>
        [MethodImpl(Raw.Inline)]
        internal static unsafe ModelEvent Sole<T>(ModelNode node, int field, bool stores, ulong previous, ulong value)
            where T : unmanaged => stores && sizeof(T) > sizeof(uint)
            ? new ModelEvent(node, WideField<T>.All[field], previous, value)
            : new ModelEvent(node, stores ? typeof(T) : null, (ulong)field << 32 | (uint)previous, value);

        [MethodImpl(Raw.Inline)]
        private bool HoldsBitsOf<T>() => _source == (object)typeof(T) || _source is WideField<T>;

        private static T Stored<T>(ModelEvent sent, bool previous)
        {
            FieldDescription field = sent.Field;
            if (field is null || !field.HasStorage)
                throw new InvalidOperationException($"{sent.Name} has no values; they need 'event-storage'.");
            if (sent._source is Occurrence<T> typed && !field.Shape.IsMutable)
                return previous ? typed.Previous : typed.Value;
            ulong before = sent._source is WideField ? sent._previous : (uint)sent._previous;
            return (T)(sent._source is Occurrence occurrence
                ? Values.Copy(field.Shape, occurrence.Stored(previous))
                : field.Shape.Boxing.Box(previous ? before : sent._value));
        }
    }
}

namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Runtime.CompilerServices;

    /// <summary>The position of a field of eight bytes, for the event that its sole listener gets.</summary>
    internal abstract class WideField
    {
        /// <summary>How many of a node's first fields can have a sole listener.</summary>
        public const int Count = 32;

        public int Index;
    }

    /// <summary>One whose values are of the type `T`.</summary>
    internal sealed class WideField<T> : WideField
    {
        public static readonly WideField<T>[] All = MakeAll();

        private static WideField<T>[] MakeAll()
        {
            var all = new WideField<T>[Count];
            for (int index = 0; index < all.Length; index++) all[index] = new WideField<T> { Index = index };
            return all;
        }
    }

    /// <summary>Reads bits as a `T` that the compiler does not know to be unmanaged.</summary>
    internal static class Bits<T>
    {
        /// <summary>Set before any event holds a `T` as bits.</summary>
        public static Func<ulong, T> Decode;

        [MethodImpl(Raw.Inline)]
#if NET
        public static T Value(ulong bits) =>
            typeof(T) == typeof(int) ? (T)(object)(int)bits : Unsafe.As<ulong, T>(ref bits);
#else
        public static T Value(ulong bits) => Decode(bits);
#endif
    }
}
