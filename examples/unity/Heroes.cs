// Expects the package that `polyglot generate --unity` makes from the project of `polyglot init`.

using Game;
using GameInUnity;
using UnityEngine;

public sealed class Heroes : MonoBehaviour
{
    public LiveData Data;

    private async void Start()
    {
        Data.Follow(await Schema.OpenStreamingAsset("main.pkg"));
        Data.Updated += Show;
        Show(Data.Package);
    }

    private static void Show(Package package)
    {
        foreach (var hero in package.All<HeroView>()) Debug.Log($"{hero.Name}, level {hero.Level}, holds {hero.Weapon.Title}");
    }
}
