namespace Polyglot.Runtime
{
    using System;
    using Internal;

    /// <summary>
    /// A struct, curve, file or inner container that a node holds. It cannot be changed in place, since that would go
    /// unseen: assign a changed copy.
    /// </summary>
    public readonly struct Frozen<T> : IFrozen where T : class
    {
        private readonly T _value;

        /// <summary>Null on the way into a node, which makes the copy.</summary>
        private readonly Shape _shape;

        internal Frozen(object value, Shape shape) => (_value, _shape) = ((T)value, shape);

        /// <summary>Whether it is an optional or a file that has no value.</summary>
        public bool IsNull => _value is null;

        object IFrozen.Value => _value;

        /// <summary>A value to store. The node takes a copy of it.</summary>
        public static implicit operator Frozen<T>(T value) => new Frozen<T>(value, null);

        /// <summary>A deep copy that the caller owns, or null.</summary>
        public T Copy() => _shape is null ? _value : (T)Values.Copy(_shape, _value);

        /// <summary>A changed copy: `unit.Stats = unit.Stats.With(stats => stats.Power += 1)`.</summary>
        public Frozen<T> With(Action<T> change)
        {
            T copy = Copy();
            change(copy);
            return copy;
        }

        object IFrozen.Wrap(object value, Shape shape) => new Frozen<T>(value, shape);
    }
}

namespace Polyglot.Runtime.Internal
{
    internal interface IFrozen
    {
        object Value { get; }

        object Wrap(object value, Shape shape);
    }
}
