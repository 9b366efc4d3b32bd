namespace Polyglot.Runtime
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using Internal;

    /// <summary>A view of any type. Every generated view converts to it.</summary>
    public readonly struct ObjectView : IEquatable<ObjectView>
    {
        internal readonly PackageBase Package;
        internal readonly nint At;
        internal readonly int Type;

        [MethodImpl(Raw.Inline)]
        internal ObjectView(PackageBase package, nint at, int type)
        {
            Package = package;
            At = at;
            Type = type;
        }

        /// <summary>Whether it refers to nothing.</summary>
        public bool IsNull => Package is null;

        /// <summary>The name of its runtime type, as the schema spells it.</summary>
        public string TypeName => Struct.Name;

        /// <summary>Its path. Null for a null view, and for a struct that lies within another.</summary>
        public string Path
        {
            get
            {
                if (IsNull) return null;
                Section section = Package.Image.ObjectsOf(Type);
                string path = section.Holds(At) ? PathTable.PathOf(Package.Image, section, At) : null;
                GC.KeepAlive(Package);
                return path;
            }
        }

        internal StructInfo Struct => Raw.Live(Package).Image.Schema.Structs[Type];

        /// <summary>Gives it a static type. False if it is null, or not a `T` or a subtype.</summary>
        [MethodImpl(Raw.Inline)]
        public bool TryCast<T>(out T view) where T : struct, IView<T>
        {
            bool fits = Package is not null && Package.FamilyOf<T>().Holds(Type);
            view = default(T).At(fits ? Package : null, At);
            return fits;
        }

        /// <summary>A copy that owns its data, as does all that it points at. Null for a null view.</summary>
        /// <param name="converter">Objects that come from one converter share their targets.</param>
        public DataObject ToObject(Converter converter = null) =>
            IsNull ? null : (converter ?? new Converter()).Convert(this);

        /// <summary>Shows the visitor every field. Pointers are shown and not followed.</summary>
        public void Visit(Visitor visitor) => visitor.VisitStruct(Package, At, Struct);

        /// <summary>This view and every object that it leads to, each once, nearest first.</summary>
        public IEnumerable<ObjectView> Walk()
        {
            var walker = new Walker();
            for (walker.Pointer(this); walker.Pending.Count > 0;)
            {
                ObjectView next = walker.Pending.Dequeue();
                yield return next;
                next.Visit(walker);
            }
        }

        /// <summary>Whether both are the same object, or both null.</summary>
        public bool Equals(ObjectView other) =>
            Package == other.Package && (IsNull || (At == other.At && Type == other.Type));

        /// <inheritdoc/>
        public override bool Equals(object other) => other is ObjectView view && Equals(view);

        /// <inheritdoc/>
        public override int GetHashCode() => IsNull ? 0 : (int)At;

        /// <summary>Its type and path.</summary>
        public override string ToString() => IsNull ? "null" : Path is string path ? $"{TypeName} {path}" : TypeName;

        /// <inheritdoc cref="Equals(ObjectView)"/>
        public static bool operator ==(ObjectView a, ObjectView b) => a.Equals(b);

        /// <summary>Whether they are different objects.</summary>
        public static bool operator !=(ObjectView a, ObjectView b) => !a.Equals(b);

        private sealed class Walker : Visitor
        {
            public readonly Queue<ObjectView> Pending = new Queue<ObjectView>();
            private readonly HashSet<ObjectView> _seen = new HashSet<ObjectView>();

            public override void Pointer(ObjectView target)
            {
                if (!target.IsNull && _seen.Add(target)) Pending.Enqueue(target);
            }
        }
    }
}
