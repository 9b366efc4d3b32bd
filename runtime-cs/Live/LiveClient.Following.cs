namespace Polyglot.Runtime
{
    using System;

    public sealed partial class LiveClient<TPackage>
    {
        /// <summary>
        /// From now on `Poll` passes changes of the view on to the node, and leaves what the program itself has set.
        /// </summary>
        /// <returns>Dispose of it to end this.</returns>
        public IDisposable Follow(ModelNode node, ObjectView view)
        {
            var follower = new Follower();
#if POLYGLOT_LIVE
            string path = view.Path ?? throw new ArgumentException("Only an object with a path can be followed.");
            if (view.ToObject() is not ModelNode asBuilt || asBuilt.GetType() != node?.GetType())
                throw new ArgumentException("The node is not of the view's type.", nameof(node));
            var differences = new Replicator(asBuilt, Package.Image.Schema.Groups);

            string CatchUp()
            {
                try
                {
                    if (Package.Find(path).ToObject() is ModelNode newest) asBuilt.Assign(newest);
                    if (differences.Delta() is byte[] { Length: > 0 } delta) PassOn(delta, node, asBuilt);
                    return null;
                }
                catch (ModelException error)
                {
                    return $"a tree cannot follow '{path}': {error.Message}";
                }
            }

            Func<string> catchUp = CatchUp;
            _followers.Add(catchUp);
            follower.End = () => _followers.Remove(catchUp);
            if (IsOld(view)) _refusals = CatchUp() ?? _refusals;
#endif
            return follower;
        }

#if POLYGLOT_LIVE
        private static void PassOn(byte[] delta, ModelNode node, ModelNode asBuilt)
        {
            try
            {
                node.LoadBytes(delta, true);
            }
            catch (ModelException)
            {
                // The program has rearranged the very children that changed.
                node.Assign(asBuilt);
            }
        }
#endif

        private sealed class Follower : IDisposable
        {
            public Action End { get; set; }

            public void Dispose() => End?.Invoke();
        }
    }
}
