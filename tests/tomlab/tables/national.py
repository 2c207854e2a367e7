"""Model-written answers in several languages, and the encodings in which Excel saves each."""

ANSWERS = {
    "German": [
        "Sie weiß nicht, dass der Schlüssel jetzt in der Küche liegt.",
        "Er hätte das über die Vorhänge nicht sagen dürfen.",
        "Das Mädchen fühlt sich gekränkt, weil es größer sein möchte.",
    ],
    "French": [
        "Elle croit que la clé est restée là où elle l’a laissée.",
        "Le garçon ne savait pas que c’était un cadeau de sa mère.",
        "Il a été gêné, même s’il ne voulait blesser personne.",
    ],
    "Spanish": [
        "La niña buscará la llave en el cajón donde la dejó.",
        "Él no sabía que el regalo venía de su compañero.",
        "¿Por qué lo dijo? Quizás olvidó que ella estaba allí.",
    ],
    "Polish": [
        "Ona myśli, że klucz wciąż leży w szufladzie.",
        "Chłopiec nie wiedział, że zasłony są nowe.",
        "Zrobiło jej się przykro, choć nie chciał jej urazić.",
    ],
    "Czech": [
        "Myslí si, že klíč je pořád v šuplíku.",
        "Nevěděl, že ty závěsy právě koupila.",
        "Určitě ji to mrzelo, i když to řekl omylem.",
    ],
    "Hungarian": [
        "Azt hiszi, hogy a kulcs még mindig a fiókban van.",
        "Ő nem tudta, hogy a függöny teljesen új.",
        "Először szomorú lett, később viszont egyszerűen nevetett.",
    ],
    "Turkish": [
        "Anahtarın hâlâ çekmecede olduğunu düşünüyor.",
        "Perdelerin yeni alındığını bilmiyordu.",
        "İstemeden arkadaşını üzdüğü için özür diledi.",
    ],
    "Russian": [
        "Она думает, что ключ всё ещё лежит в ящике.",
        "Он не знал, что шторы совсем новые.",
        "Ей стало обидно, хотя он не хотел её задеть.",
    ],
    "Ukrainian": [
        "Вона гадає, що ключ досі лежить у шухляді.",
        "Він не знав, що її фіранки зовсім нові.",
        "Ні",
    ],
    "Japanese": [
        "彼女は鍵がまだ引き出しの中にあると思っています。",
        "彼はカーテンが新しいことを知りませんでした。",
        "表情を見て、ソファの上で十分に反省しました。",
    ],
    "Simplified Chinese": [
        "她以为钥匙还在抽屉里。",
        "他不知道窗帘是她刚买的，所以说错了话。",
        "没",
    ],
    "Traditional Chinese": [
        "她以為鑰匙還在抽屜裡。",
        "他不知道窗簾是她剛買的，所以說錯了話。",
        "也許她會覺得很難過。",
    ],
}
SAVED_AS = [
    *((language, "cp1252") for language in ("German", "French", "Spanish")),
    *((language, "mac-roman") for language in ("German", "French", "Spanish")),
    *((language, "cp850") for language in ("German", "Spanish")),
    *((language, "cp1250") for language in ("Polish", "Czech", "Hungarian")),
    ("Turkish", "cp1254"),
    ("Russian", "cp1251"),
    ("Ukrainian", "cp1251"),
    ("Russian", "mac-cyrillic"),
    ("Japanese", "cp932"),
    ("Simplified Chinese", "gbk"),
    ("Traditional Chinese", "cp950"),
]
