namespace Polyglot.Runtime.Internal
{
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>Compares objects by reference, since partial classes may define their own equality.</summary>
    internal sealed class Identity : IEqualityComparer<DataObject>
    {
        public bool Equals(DataObject a, DataObject b) => ReferenceEquals(a, b);

        public int GetHashCode(DataObject one) => RuntimeHelpers.GetHashCode(one);
    }
}
