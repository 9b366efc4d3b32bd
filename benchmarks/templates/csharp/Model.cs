// Each side sets a field that has one listener, which adds up the new values.
using System.ComponentModel;

namespace Bench
{
    public sealed class Polyglot_set : Work
    {
        readonly Live.Character character = new Live.Character();

        public Polyglot_set() => character.Bind(Live.Character.HealthChanged, change => Sum += (ulong)change.Value<int>());

        public override void Run()
        {
            Sum = 0;
            for (var health = 1; health <= Sets.Count; health++) character.Health = health;
        }
    }

    /// <summary>At its best: the arguments are made once, and the listener does not ask which property changed.</summary>
    public sealed class INotifyPropertyChanged_set : Work
    {
        readonly Notifying character = new Notifying();

        public INotifyPropertyChanged_set() => character.PropertyChanged += (sender, _) => Sum += (ulong)((Notifying)sender).Health;

        public override void Run()
        {
            Sum = 0;
            for (var health = 1; health <= Sets.Count; health++) character.Health = health;
        }
    }

    public sealed class Notifying : INotifyPropertyChanged
    {
        static readonly PropertyChangedEventArgs HealthChanged = new PropertyChangedEventArgs(nameof(Health));
        int health;

        public event PropertyChangedEventHandler PropertyChanged;

        public int Health
        {
            get => health;
            set
            {
                if (health == value) return;
                health = value;
                PropertyChanged?.Invoke(this, HealthChanged);
            }
        }
    }

    static class Sets
    {
        public const int Count = 20_000;

        static void Main(string[] arguments) => Harness.Race(arguments);
    }
}
