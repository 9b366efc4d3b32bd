namespace Polyglot.Runtime
{
    using System.Collections.Generic;
    using Internal;

    /// <summary>Turns views into objects. It makes each object once, so its results share their targets.</summary>
    /// <remarks>It keeps its packages and objects alive, and is for one thread at a time.</remarks>
    public sealed class Converter
    {
        private readonly Dictionary<PackageBase, Conversion> _conversions = new Dictionary<PackageBase, Conversion>();
        private Conversion _latest;

        /// <summary>
        /// Every object of a package, in the order of the file. This is quicker than converting them one by one.
        /// </summary>
        public IReadOnlyList<DataObject> ConvertAll(PackageBase package) => For(package).All();

        internal DataObject Convert(ObjectView view) => For(view.Package).Root(view);

        private Conversion For(PackageBase package)
        {
            if (_latest?.Package != package && !_conversions.TryGetValue(package, out _latest))
                _conversions[package] = _latest = new Conversion(package);
            return _latest;
        }
    }
}
