"""The pages of Global Agents. They serve every kind alike."""
