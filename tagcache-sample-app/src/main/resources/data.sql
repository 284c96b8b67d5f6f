insert into author (id, name, beat) values
    (1, 'Science desk', 'Covers research, nature and the night sky.'),
    (2, 'City desk', 'Covers streets, schools and the town hall.'),
    (3, 'Harbour bureau', 'Covers ships, tides and the fish market.');

insert into article (id, author_id, section, readers, headline, body) values
    (1, 1, 'Science', 18400, 'Comet returns after eighty years, right on time',
     'The comet rose over the eastern hills just before dawn, within minutes of the time that the observatory had worked out. Its tail should be visible without a telescope until the end of the month, and street lights along the river will be dimmed for an hour each morning.'),
    (2, 2, 'City', 12900, 'Night trams to run every ten minutes',
     'From next week the three main lines will run through the night. The town hall expects shift workers to gain most, and will count passengers for a year before it decides on the other lines.'),
    (3, 3, 'Harbour', 4100, 'Old lighthouse gets a new lens',
     'A crane lifted the lens into place at low tide. It uses a tenth of the power of the old one, which goes on show in the harbour museum in spring.'),
    (4, 1, 'Science', 9700, 'Rooftop bees beat their country cousins',
     'Hives on the library roof gave a third more honey than those in the orchards. Balconies and parks flower for longer than fields do, the study suggests.'),
    (5, 2, 'City', 2600, 'Library book comes back 41 years late',
     'The book, a guide to time management, was left in the returns box overnight. The library has waived the fine and put it back on the shelf.');

insert into bulletin (board, text) values
    (1, 'The market square is closed to cars on Saturday.'),
    (1, 'Line 3 stops at the old station again.'),
    (2, 'High tide is at a quarter past six.'),
    (2, 'The ferry is running again after this morning''s fog.');
