namespace Polyglot.Runtime
{
    using System;

    /// <summary>Why a write, a load or a link was refused.</summary>
    public enum ModelReason
    {
        /// <summary>The field is a strict child.</summary>
        Strict,
        /// <summary>A guard forbids the write.</summary>
        ReadOnly,
        /// <summary>A map's key is not one that a path can hold.</summary>
        BadKey,
        /// <summary>The value or child is not of the field's type.</summary>
        WrongType,
        /// <summary>The child has a parent, or would be there twice.</summary>
        HasParent,
        /// <summary>The child is the node itself or an ancestor.</summary>
        Cycle,
        /// <summary>The child's type is marked `root`.</summary>
        Root,
        /// <summary>A path would have more than 64 nodes.</summary>
        Depth,
        /// <summary>A link leads nowhere.</summary>
        BrokenLink,
        /// <summary>The bytes or the JSON are not a document.</summary>
        Damaged,
        /// <summary>A document does not fit the types, or a value fits no document.</summary>
        Value,
        /// <summary>A delta does not follow what the replica has.</summary>
        OutOfStep,
    }

    /// <summary>A refusal by the model or by saving. Nothing was changed.</summary>
    public sealed class ModelException : Exception
    {
        internal ModelException(ModelReason reason, string message) : base(message)
        {
            Reason = reason;
        }

        /// <summary>The first rule that was broken.</summary>
        public ModelReason Reason { get; }

        internal static ModelException Damaged(string fault) =>
            new ModelException(ModelReason.Damaged, "the save is damaged: " + fault);
    }
}
